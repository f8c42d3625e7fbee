/** The runnable program: settings, health and metrics around an {@link dev.federation.agent.Agent}. */
@NullMarked
package dev.federation.agent.app;

import org.jspecify.annotations.NullMarked;
