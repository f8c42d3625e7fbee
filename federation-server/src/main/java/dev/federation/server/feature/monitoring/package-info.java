/** What operators watch: the {@code federation_*} metrics, and the log of what happens to workloads and members. */
@NullMarked
package dev.federation.server.feature.monitoring;

import org.jspecify.annotations.NullMarked;
