/** Kubernetes labels and the selectors over them. */
@NullMarked
package dev.federation.api.label;

import org.jspecify.annotations.NullMarked;
