/** Keeps one caller from taking the server from the others: rates, shares of its memory, and connections. */
@NullMarked
package dev.federation.server.http.limits;

import org.jspecify.annotations.NullMarked;
