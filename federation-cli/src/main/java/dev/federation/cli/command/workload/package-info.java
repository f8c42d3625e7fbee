/** The commands that submit, follow and change a workload. */
@NullMarked
package dev.federation.cli.command.workload;

import org.jspecify.annotations.NullMarked;
