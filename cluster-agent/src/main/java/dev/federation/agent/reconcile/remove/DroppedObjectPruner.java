package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.document.PodSpecReferences;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RemovalReason;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes the objects that an available revision no longer has. A companion stays while a pod of an earlier revision
 * may still use it.
 */
public final class DroppedObjectPruner {
    /** No running pod depends on objects of these kinds. */
    private static final Set<String> NEVER_USED = Set.of(
            "Ingress.networking.k8s.io",
            "HorizontalPodAutoscaler.autoscaling",
            "PodDisruptionBudget.policy",
            "PersistentVolumeClaim",
            "Namespace");

    private final ReconcilePass pass;
    private final Delegation delegation;
    private final List<ObjectNode> runs = new ArrayList<>();
    private final List<ObjectNode> statefulPods = new ArrayList<>();

    public DroppedObjectPruner(ReconcilePass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
    }

    /** The dropped objects, except those that the revision lists again in any API version. */
    static List<ObjectRef> of(Delegation delegation) {
        Set<String> listed =
                delegation.objects().stream().map(item -> item.ref().id()).collect(Collectors.toSet());
        return delegation.dropped().stream()
                .filter(ref -> !listed.contains(ref.id()))
                .toList();
    }

    /** Returns once all are gone. Throws if the cluster refuses, and {@link RetryLaterException} if any has to wait. */
    public void remove() {
        findEarlierRuns();
        findStatefulPods();
        new ObjectRemover(pass, of(delegation), RemovalReason.DROPPED).removeObjects(this::requireUnused);
    }

    /**
     * Only the runs that were active at the first check count. Later runs may overlap, and would block pruning for
     * ever.
     */
    private void findEarlierRuns() {
        for (ObjectRef ref : listed(RunnableKind.CRON_JOB)) {
            pass.cluster()
                    .runnable(RunnableKind.CRON_JOB, pass.namespace(), ref.name(), pass.attempt())
                    .ifPresent(cronJob -> runs.addAll(new CronJobRemover(pass).active(cronJob)));
        }
        Set<String> earlier = pass.memory()
                .earlierRuns
                .computeIfAbsent(
                        delegation.revision(),
                        unused -> runs.stream()
                                .map(run -> ObservedMetadata.of(run).uid())
                                .collect(Collectors.toSet()));
        runs.removeIf(run -> !earlier.contains(ObservedMetadata.of(run).uid()));
    }

    /** A StatefulSet can be available while the pods below its partition still have an earlier template. */
    private void findStatefulPods() {
        List<String> sets =
                listed(RunnableKind.STATEFUL_SET).stream().map(ObjectRef::id).toList();
        if (!sets.isEmpty()) {
            pass.cluster().podObjects(pass.namespace(), pass.attempt()).stream()
                    .filter(pod -> sets.contains(ObservedPod.of(pod).runnable()))
                    .forEach(statefulPods::add);
        }
    }

    private void requireUnused(ObjectRef companion) {
        for (ObjectNode run : runs) {
            if (mayUse(run.at("/spec/template/spec"), companion)) {
                throw new RetryLaterException(companion + " stays until Job "
                        + ObservedMetadata.of(run).name() + " has ended");
            }
        }
        for (ObjectNode pod : statefulPods) {
            if (PodSpecReferences.uses(pod.path("spec"), companion)
                    && !PodSpecReferences.uses(delegation.objects(), companion)) {
                throw new RetryLaterException(companion + " stays while Pod "
                        + ObservedMetadata.of(pod).name() + " uses it");
            }
        }
    }

    /** A pod's spec does not show whether it needs a Service, a NetworkPolicy or a Role, so those count as used. */
    private static boolean mayUse(JsonNode podSpec, ObjectRef companion) {
        return PodSpecReferences.isNamedInPodSpecs(companion)
                ? PodSpecReferences.uses(podSpec, companion)
                : !NEVER_USED.contains(companion.groupKind());
    }

    private List<ObjectRef> listed(RunnableKind kind) {
        return delegation.objects().stream()
                .map(Delegation.Item::ref)
                .filter(ref -> ref.equals(kind.named(ref.name())))
                .toList();
    }
}
