/** Predicts how a member's API server changes or refuses a pod. Each rule is named after its admission plugin. */
@NullMarked
package dev.federation.server.core.scheduling.admission;

import org.jspecify.annotations.NullMarked;
