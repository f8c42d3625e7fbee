/**
 * Cuts raw Kubernetes objects down to facts. What a user wrote is checked, and a mistake is named by its field; what
 * an API server has stored is taken as it is, so that no odd object can keep a cluster from being seen.
 */
@NullMarked
package dev.federation.api.model.projection;

import org.jspecify.annotations.NullMarked;
