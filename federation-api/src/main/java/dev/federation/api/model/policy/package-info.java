/**
 * The privileges that a bundle gets only if a cluster's owner allows them. The agent enforces these rules, and the
 * server checks the same rules before it chooses a cluster.
 */
@NullMarked
package dev.federation.api.model.policy;

import org.jspecify.annotations.NullMarked;
