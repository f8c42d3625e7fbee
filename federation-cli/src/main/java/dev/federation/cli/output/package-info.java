/** Prints tables, documents and messages that are safe for a terminal. */
@NullMarked
package dev.federation.cli.output;

import org.jspecify.annotations.NullMarked;
