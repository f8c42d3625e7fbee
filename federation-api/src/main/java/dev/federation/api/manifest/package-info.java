/** Reads what {@code kubectl apply -f} takes into a checked bundle, or says where the mistake is. */
@NullMarked
package dev.federation.api.manifest;

import org.jspecify.annotations.NullMarked;
