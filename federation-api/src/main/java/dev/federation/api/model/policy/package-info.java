/**
 * What a cluster's owner must allow before a bundle may have it. The agent enforces these rules, and the server asks
 * the same ones before it chooses a cluster.
 */
@NullMarked
package dev.federation.api.model.policy;

import org.jspecify.annotations.NullMarked;
