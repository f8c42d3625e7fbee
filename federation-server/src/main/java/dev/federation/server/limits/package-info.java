/** Keeps one caller from taking the server from the others: rates, open streams, and memory for bodies. */
@NullMarked
package dev.federation.server.limits;

import org.jspecify.annotations.NullMarked;
