/** The JSON settings that the agent protocol and stored state share. */
@NullMarked
package dev.federation.api.json;

import org.jspecify.annotations.NullMarked;
