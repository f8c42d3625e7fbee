/** The {@code prometheus} check, which compares the result of a PromQL query with a threshold. */
@NullMarked
package dev.federation.server.feature.checks.kind.prometheus;

import org.jspecify.annotations.NullMarked;
