/**
 * Notices a restored database and compares it with the members. Also lists and deletes strays, which are the
 * federation's objects in a member that no workload owns.
 */
@NullMarked
package dev.federation.server.feature.recovery;

import org.jspecify.annotations.NullMarked;
