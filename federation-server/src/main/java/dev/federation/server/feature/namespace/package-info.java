/** The quotas and weights of namespaces: their routes and their storage. */
@NullMarked
package dev.federation.server.feature.namespace;

import org.jspecify.annotations.NullMarked;
