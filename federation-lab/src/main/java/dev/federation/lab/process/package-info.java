/** Programs that the lab runs on loopback, none of which outlives the JVM. */
@NullMarked
package dev.federation.lab.process;

import org.jspecify.annotations.NullMarked;
