/**
 * The server's end of the agents' WebSockets: what comes in is checked and handed to the loop in order, and orders go
 * out with their documents.
 */
@NullMarked
package dev.federation.server.delegation;

import org.jspecify.annotations.NullMarked;
