/** The connection to PostgreSQL, and the embedded PostgreSQL that runs when no other is set. */
@NullMarked
package dev.federation.server.database;

import org.jspecify.annotations.NullMarked;
