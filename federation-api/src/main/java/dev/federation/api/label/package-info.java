/**
 * Kubernetes labels and the selectors over them.
 *
 * <p>This package is part of the model. It is outside {@code api.model} because the public API names {@code
 * LabelSelector} and {@code Requirement}.
 */
@NullMarked
package dev.federation.api.label;

import org.jspecify.annotations.NullMarked;
