/** The connection to PostgreSQL, and the embedded PostgreSQL that runs when no other is set. */
@NullMarked
package dev.federation.server.store.database;

import org.jspecify.annotations.NullMarked;
