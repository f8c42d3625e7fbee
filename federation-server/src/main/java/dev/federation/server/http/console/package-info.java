/** Serves the web console's files, from {@code resources/console}. The console itself calls only the public API. */
@NullMarked
package dev.federation.server.http.console;

import org.jspecify.annotations.NullMarked;
