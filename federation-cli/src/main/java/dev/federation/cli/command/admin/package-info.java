/** The commands for tokens, checks and namespaces, and the export of the fleet's set-up. */
@NullMarked
package dev.federation.cli.command.admin;

import org.jspecify.annotations.NullMarked;
