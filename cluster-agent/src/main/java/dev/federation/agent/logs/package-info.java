/** Reads the logs of an attempt's containers, only as fast as the server stores them. Used only on the loop. */
@NullMarked
package dev.federation.agent.logs;

import org.jspecify.annotations.NullMarked;
