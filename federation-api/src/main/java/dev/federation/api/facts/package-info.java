/**
 * What scheduling needs to know about a cluster and a pod, and nothing else: no environment, no Secret.
 * Facts are immutable values, so equal ones can be shared and can serve as cache keys.
 */
@NullMarked
package dev.federation.api.facts;

import org.jspecify.annotations.NullMarked;
