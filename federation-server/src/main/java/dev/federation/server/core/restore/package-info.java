/** Detects that the database was restored from a backup, and compares it with what the clusters hold. */
@NullMarked
package dev.federation.server.core.restore;

import org.jspecify.annotations.NullMarked;
