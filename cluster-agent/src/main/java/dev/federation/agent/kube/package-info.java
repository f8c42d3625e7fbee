/** A member cluster's API, over raw JSON so that no field is lost on the way. */
@NullMarked
package dev.federation.agent.kube;

import org.jspecify.annotations.NullMarked;
