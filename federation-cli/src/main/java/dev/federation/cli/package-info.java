/** The entry point of {@code fedctl}, which has one class for each command, over the Java client. */
@NullMarked
package dev.federation.cli;

import org.jspecify.annotations.NullMarked;
