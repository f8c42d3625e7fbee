/**
 * The server's end of the agents' WebSockets. Incoming messages are validated and handed to the loop in order, and
 * orders go out with their documents. {@code AgentRequestChannel} shares the sockets, but bypasses the loop.
 */
@NullMarked
package dev.federation.server.runtime.agents;

import org.jspecify.annotations.NullMarked;
