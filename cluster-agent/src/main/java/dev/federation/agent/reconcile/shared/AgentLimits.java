package dev.federation.agent.reconcile.shared;

import dev.federation.agent.document.StandInSettings;
import dev.federation.api.facts.OwnerPolicy;
import java.util.List;
import java.util.Set;

/**
 * What the cluster's owner lets the federation do.
 *
 * @param allowedNamespaces names, or prefixes that end in {@code *}
 * @param deniedNamespaces written the same way; they override the allowed ones
 * @param allowedKinds as in {@code Pod} or {@code Deployment.apps}
 * @param policy what the objects of those kinds may ask for
 */
public record AgentLimits(
        List<String> allowedNamespaces,
        List<String> deniedNamespaces,
        Set<String> allowedKinds,
        OwnerPolicy policy,
        StandInSettings standIns) {
    public static final AgentLimits DEFAULT = new AgentLimits(
            List.of("*"),
            List.of("kube-*", "openshift", "openshift-*"),
            Set.of(
                    "Pod",
                    "Job.batch",
                    "CronJob.batch",
                    "Deployment.apps",
                    "ReplicaSet.apps",
                    "StatefulSet.apps",
                    "DaemonSet.apps",
                    "ConfigMap",
                    "Secret",
                    "Service",
                    "ServiceAccount",
                    "PersistentVolumeClaim",
                    "PodDisruptionBudget.policy",
                    "HorizontalPodAutoscaler.autoscaling",
                    "Ingress.networking.k8s.io",
                    "NetworkPolicy.networking.k8s.io"),
            OwnerPolicy.DEFAULT,
            StandInSettings.DEFAULT);
}
