/** The server's settings, its data directory and its secrets, each checked before anything starts. */
@NullMarked
package dev.federation.server.ops.settings;

import org.jspecify.annotations.NullMarked;
