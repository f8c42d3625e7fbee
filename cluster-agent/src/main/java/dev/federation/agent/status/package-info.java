/** How a runnable is doing, as pure functions of what was seen of it. */
@NullMarked
package dev.federation.agent.status;

import org.jspecify.annotations.NullMarked;
