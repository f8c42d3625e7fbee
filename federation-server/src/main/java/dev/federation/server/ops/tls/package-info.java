/** A certificate authority of the installation's own, with which the server issues and renews its certificate. */
@NullMarked
package dev.federation.server.ops.tls;

import org.jspecify.annotations.NullMarked;
