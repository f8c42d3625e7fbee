/** The rules that decide whether a pod can go on a node, each under its name in kube-scheduler. */
@NullMarked
package dev.federation.server.core.scheduling.nodefilter;

import org.jspecify.annotations.NullMarked;
