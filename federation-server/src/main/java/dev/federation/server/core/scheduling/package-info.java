/**
 * The pure core that decides where work goes: facts in, decisions out. It does no I/O, reads no clock, and is used by
 * one thread.
 *
 * <p>Start at {@link dev.federation.server.core.scheduling.Scheduler}. Each extension point has its own package, with
 * one
 * class per rule and one list that registers them.
 */
@NullMarked
package dev.federation.server.core.scheduling;

import org.jspecify.annotations.NullMarked;
