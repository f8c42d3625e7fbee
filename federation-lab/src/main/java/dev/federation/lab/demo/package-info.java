/** What {@code ./demo} runs: the packaged server, an agent for each of a few clusters, and the examples. */
@NullMarked
package dev.federation.lab.demo;

import org.jspecify.annotations.NullMarked;
