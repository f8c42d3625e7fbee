/** What the chart's init container does: it creates the Secrets that a chart cannot render the same way twice. */
@NullMarked
package dev.federation.server.ops.bootstrap;

import org.jspecify.annotations.NullMarked;
