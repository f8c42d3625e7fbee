/** Work that waits for a cluster: whose turn it is, and which change wakes it. */
@NullMarked
package dev.federation.server.scheduling.queue;

import org.jspecify.annotations.NullMarked;
