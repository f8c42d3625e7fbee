/** The control plane's entry point. Each feature is a package below this one. */
@NullMarked
package dev.federation.server;

import org.jspecify.annotations.NullMarked;
