/** The {@code http} check, which posts a signed description of the workload, and is answered at once or by callback. */
@NullMarked
package dev.federation.server.feature.checks.kind.http;

import org.jspecify.annotations.NullMarked;
