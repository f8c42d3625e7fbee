/** The JSON settings that the agent protocol and stored state share, and strict reading of users' documents. */
@NullMarked
package dev.federation.api.json;

import org.jspecify.annotations.NullMarked;
