/** What users see of a workload, derived from its state. */
@NullMarked
package dev.federation.server.core.workload.status;

import org.jspecify.annotations.NullMarked;
