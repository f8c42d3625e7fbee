/** The {@code job} check, which runs a Job in the chosen cluster. */
@NullMarked
package dev.federation.server.feature.checks.kind.job;

import org.jspecify.annotations.NullMarked;
