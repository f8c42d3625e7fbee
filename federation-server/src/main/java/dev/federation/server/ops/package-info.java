/**
 * What an operator sets up: settings, secrets, TLS, the proxy and logging. It depends on no other layer of the server.
 */
@NullMarked
package dev.federation.server.ops;

import org.jspecify.annotations.NullMarked;
