/** What operators watch: the {@code federation_*} metrics, and the log of what happens to workloads and members. */
@NullMarked
package dev.federation.server.ops.monitoring;

import org.jspecify.annotations.NullMarked;
