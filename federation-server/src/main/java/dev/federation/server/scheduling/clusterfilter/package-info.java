/** The rules that rule out a whole cluster before any of its nodes is looked at. */
@NullMarked
package dev.federation.server.scheduling.clusterfilter;

import org.jspecify.annotations.NullMarked;
