/** Work that waits for a cluster: whose turn it is, and which change wakes it. */
@NullMarked
package dev.federation.server.core.scheduling.queue;

import org.jspecify.annotations.NullMarked;
