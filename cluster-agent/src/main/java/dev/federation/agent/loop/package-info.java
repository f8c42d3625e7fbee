/** The agent's time and threads, behind one interface so that a test can own both. */
@NullMarked
package dev.federation.agent.loop;

import org.jspecify.annotations.NullMarked;
