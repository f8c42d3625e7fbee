/**
 * kube-scheduler's filter extender: a host cluster's scheduler asks whether a pod fits inside the member behind a
 * virtual node.
 */
@NullMarked
package dev.federation.server.feature.extender;

import org.jspecify.annotations.NullMarked;
