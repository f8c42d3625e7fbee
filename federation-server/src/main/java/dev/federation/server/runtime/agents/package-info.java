/**
 * The server's end of the agents' WebSockets: what comes in is checked and handed to the loop in order, and orders go
 * out with their documents. The side channel shares the sockets, and bypasses the loop.
 */
@NullMarked
package dev.federation.server.runtime.agents;

import org.jspecify.annotations.NullMarked;
