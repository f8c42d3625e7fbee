/** The check that holds a PromQL query against a threshold. */
@NullMarked
package dev.federation.server.feature.checks.kind.prometheus;

import org.jspecify.annotations.NullMarked;
