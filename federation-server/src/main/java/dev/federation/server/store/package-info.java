/** PostgreSQL, encryption at rest and the stored formats. Each feature keeps the SQL for its own tables. */
@NullMarked
package dev.federation.server.store;

import org.jspecify.annotations.NullMarked;
