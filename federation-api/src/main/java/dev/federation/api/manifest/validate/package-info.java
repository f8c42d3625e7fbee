/** Validates a bundle's objects and its Placement document, and reads the pods that they will create. */
@NullMarked
package dev.federation.api.manifest.validate;

import org.jspecify.annotations.NullMarked;
