/** The quotas and weights of namespaces: their routes and their storage. */
@NullMarked
package dev.federation.server.namespace;

import org.jspecify.annotations.NullMarked;
