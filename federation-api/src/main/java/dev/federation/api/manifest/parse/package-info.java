/** Turns YAML or JSON into documents as kubectl does, within limits on size, and keeps the line of each field. */
@NullMarked
package dev.federation.api.manifest.parse;

import org.jspecify.annotations.NullMarked;
