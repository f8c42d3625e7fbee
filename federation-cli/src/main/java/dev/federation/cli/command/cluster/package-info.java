/** The commands that join, change and empty a member cluster. */
@NullMarked
package dev.federation.cli.command.cluster;

import org.jspecify.annotations.NullMarked;
