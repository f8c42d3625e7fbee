/** Turns what {@code kubectl get -o yaml} printed into what its author could have written. */
@NullMarked
package dev.federation.api.manifest.export;

import org.jspecify.annotations.NullMarked;
