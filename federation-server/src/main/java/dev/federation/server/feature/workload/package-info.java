/** The routes that list, read and control workloads. Each sub-package has one other job. */
@NullMarked
package dev.federation.server.feature.workload;

import org.jspecify.annotations.NullMarked;
