/** The check that holds a PromQL query against a threshold. */
@NullMarked
package dev.federation.server.check.prometheus;

import org.jspecify.annotations.NullMarked;
