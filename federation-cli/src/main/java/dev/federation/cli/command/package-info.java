/** What all commands share, and those that are not for one type of object: get, describe, delete and completion. */
@NullMarked
package dev.federation.cli.command;

import org.jspecify.annotations.NullMarked;
