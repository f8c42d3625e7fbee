/** What operators count or time, derived from the changes of a turn. */
@NullMarked
package dev.federation.server.core.metrics;

import org.jspecify.annotations.NullMarked;
