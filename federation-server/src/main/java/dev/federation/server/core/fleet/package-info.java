/** The registered clusters, with the state of each one's connection. */
@NullMarked
package dev.federation.server.core.fleet;

import org.jspecify.annotations.NullMarked;
