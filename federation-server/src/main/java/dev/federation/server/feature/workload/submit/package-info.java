/** Makes new revisions, by submission or by rollback, and shows the earlier ones. */
@NullMarked
package dev.federation.server.feature.workload.submit;

import org.jspecify.annotations.NullMarked;
