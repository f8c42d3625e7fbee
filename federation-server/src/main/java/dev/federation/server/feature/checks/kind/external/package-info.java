/** The {@code external} check, which a person or another pipeline answers. */
@NullMarked
package dev.federation.server.feature.checks.kind.external;

import org.jspecify.annotations.NullMarked;
