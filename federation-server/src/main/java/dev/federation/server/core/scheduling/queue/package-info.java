/**
 * Work that waits for a cluster: which goes next, and which events have it tried again.
 *
 * <p>As in kube-scheduler, work is either active (to be tried) or unschedulable (parked until an event could help it).
 * Workloads that differ only in name form an equivalence class, of which only the first is tried. In a long queue,
 * parked classes that differ only in size form a group, which is searched by size.
 */
@NullMarked
package dev.federation.server.core.scheduling.queue;

import org.jspecify.annotations.NullMarked;
