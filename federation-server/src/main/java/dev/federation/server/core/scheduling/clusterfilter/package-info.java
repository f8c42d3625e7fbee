/** The rules that rule out a whole cluster before any of its nodes is looked at. */
@NullMarked
package dev.federation.server.core.scheduling.clusterfilter;

import org.jspecify.annotations.NullMarked;
