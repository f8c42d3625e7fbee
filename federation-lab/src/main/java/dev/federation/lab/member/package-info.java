/**
 * A member cluster in memory, for the real agent to drive. It is a model and no reference: it validates nothing, runs
 * no container and fires no CronJob. What must agree with Kubernetes is tested on real control planes.
 */
@NullMarked
package dev.federation.lab.member;

import org.jspecify.annotations.NullMarked;
