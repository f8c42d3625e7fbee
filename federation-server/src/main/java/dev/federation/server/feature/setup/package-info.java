/** Clusters, namespaces and checks as manifests: applies many in one commit, and exports them. */
@NullMarked
package dev.federation.server.feature.setup;

import org.jspecify.annotations.NullMarked;
