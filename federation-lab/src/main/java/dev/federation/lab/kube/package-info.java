/** Real Kubernetes control planes on loopback. Their nodes are only API objects, and the caller plays the kubelet. */
@NullMarked
package dev.federation.lab.kube;

import org.jspecify.annotations.NullMarked;
