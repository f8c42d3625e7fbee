/** Parses and formats Kubernetes quantities, durations and names. */
@NullMarked
package dev.federation.api.text;

import org.jspecify.annotations.NullMarked;
