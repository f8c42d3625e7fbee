/** The {@code keptn} check, which follows Keptn's pre-deployment evaluations in a member through its agent. */
@NullMarked
package dev.federation.server.feature.checks.kind.keptn;

import org.jspecify.annotations.NullMarked;
