/**
 * Workloads' logs. A collector brings an attempt's lines from its agent into the database, and readers read only from
 * there, so that neither waits for the other. None of it passes through the loop.
 */
@NullMarked
package dev.federation.server.feature.podlogs;

import org.jspecify.annotations.NullMarked;
