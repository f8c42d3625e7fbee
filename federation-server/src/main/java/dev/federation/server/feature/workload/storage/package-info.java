/** Stores workloads and their revisions, reads them back, and deletes them when they expire. */
@NullMarked
package dev.federation.server.feature.workload.storage;

import org.jspecify.annotations.NullMarked;
