/**
 * What scheduling needs to know about a cluster and a pod, and nothing else: no environment variables, no Secrets.
 * Facts are immutable values, so equal ones can be shared and can serve as cache keys.
 *
 * <p>This package is part of the model. It is outside {@code api.model} because the public API names {@code Taint} and
 * {@code Toleration}.
 */
@NullMarked
package dev.federation.api.facts;

import org.jspecify.annotations.NullMarked;
