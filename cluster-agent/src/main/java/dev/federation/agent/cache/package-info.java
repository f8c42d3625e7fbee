/** What the agent sees of its cluster: scheduling facts about everything, and a little more about its own objects. */
@NullMarked
package dev.federation.agent.cache;

import org.jspecify.annotations.NullMarked;
