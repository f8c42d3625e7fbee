/**
 * What scheduling needs to know about a cluster and a pod, which includes no environment variables and no Secrets.
 * Facts are immutable values, so equal ones can be shared and can serve as cache keys. The values by which server and
 * agent name their work are here too, such as {@code ObjectRef}, {@code AttemptId} and {@code Marks}.
 *
 * <p>This package is part of the model. It is outside {@code api.model} because the public API names {@code Taint} and
 * {@code Toleration}.
 */
@NullMarked
package dev.federation.api.facts;

import org.jspecify.annotations.NullMarked;
