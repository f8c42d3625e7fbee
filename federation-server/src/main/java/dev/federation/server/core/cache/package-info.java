/** The workloads in memory, and the ledger entries, quota charges and counts that are derived from them. */
@NullMarked
package dev.federation.server.core.cache;

import org.jspecify.annotations.NullMarked;
