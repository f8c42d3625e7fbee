/** Makes the client from environment variables, and decides how long it retries. */
@NullMarked
package dev.federation.cli.connection;

import org.jspecify.annotations.NullMarked;
