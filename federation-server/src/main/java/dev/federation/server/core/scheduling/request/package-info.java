/** What a bundle asks of one cluster, and how overrides change the bundle there. */
@NullMarked
package dev.federation.server.core.scheduling.request;

import org.jspecify.annotations.NullMarked;
