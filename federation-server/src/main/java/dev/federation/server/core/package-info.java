/** Decides what runs where. It has no I/O, clock or threads, and depends on no other layer of the server. */
@NullMarked
package dev.federation.server.core;

import org.jspecify.annotations.NullMarked;
