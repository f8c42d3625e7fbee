/** The ways to pick one cluster from those that fit. */
@NullMarked
package dev.federation.server.core.scheduling.strategy;

import org.jspecify.annotations.NullMarked;
