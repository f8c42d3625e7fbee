/** The server's settings, its data directory and its secrets, each checked before anything starts. */
@NullMarked
package dev.federation.server.settings;

import org.jspecify.annotations.NullMarked;
