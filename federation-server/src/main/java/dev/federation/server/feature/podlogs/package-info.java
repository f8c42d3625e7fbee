/**
 * The logs of workloads' pods. A {@code LogCollector} copies an attempt's lines from its agent into the database. A
 * {@code LogReader} reads only from the database, so neither waits for the other. No line passes through the loop.
 */
@NullMarked
package dev.federation.server.feature.podlogs;

import org.jspecify.annotations.NullMarked;
