package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes what an available revision has dropped, but not from under what still runs from an earlier one. */
final class DroppedObjects {
    /** No running pod depends on these. */
    private static final Set<String> NEVER_USED = Set.of(
            "Ingress.networking.k8s.io",
            "HorizontalPodAutoscaler.autoscaling",
            "PodDisruptionBudget.policy",
            "PersistentVolumeClaim",
            "Namespace");

    private final Pass pass;
    private final Delegation delegation;
    private final List<ObjectNode> runs = new ArrayList<>();
    private final List<ObjectNode> statefulPods = new ArrayList<>();

    DroppedObjects(Pass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
    }

    /** Those that the revision does not have again, in whichever API version. */
    static List<ObjectRef> of(Delegation delegation) {
        Set<String> listed =
                delegation.objects().stream().map(item -> item.ref().id()).collect(Collectors.toSet());
        return delegation.dropped().stream()
                .filter(ref -> !listed.contains(ref.id()))
                .toList();
    }

    /** Returns once all are gone, and throws {@link Refused} or {@link NotYet} otherwise. */
    void remove() {
        findEarlierRuns();
        findStatefulPods();
        new Removal(pass, of(delegation), RemovalReason.DROPPED).removeObjects(this::requireUnused);
    }

    /** Only the runs that were under way at the first look count, since later ones may overlap for ever. */
    private void findEarlierRuns() {
        for (ObjectRef ref : listed(RunnableKind.CRON_JOB)) {
            pass.site()
                    .runnable(RunnableKind.CRON_JOB, pass.namespace(), ref.name(), pass.attempt())
                    .ifPresent(cronJob -> runs.addAll(new CronJobRemoval(pass).active(cronJob)));
        }
        Set<String> earlier = pass.history()
                .earlierRuns
                .computeIfAbsent(
                        delegation.revision(),
                        unused ->
                                runs.stream().map(run -> Metadata.of(run).uid()).collect(Collectors.toSet()));
        runs.removeIf(run -> !earlier.contains(Metadata.of(run).uid()));
    }

    /** A StatefulSet is available although the pods below its partition have an earlier template. */
    private void findStatefulPods() {
        List<String> sets =
                listed(RunnableKind.STATEFUL_SET).stream().map(ObjectRef::id).toList();
        if (!sets.isEmpty()) {
            pass.site().podObjects(pass.namespace(), pass.attempt()).stream()
                    .filter(pod -> sets.contains(SeenPod.of(pod).runnable()))
                    .forEach(statefulPods::add);
        }
    }

    private void requireUnused(ObjectRef companion) {
        for (ObjectNode run : runs) {
            if (mayUse(run.at("/spec/template/spec"), companion)) {
                throw new NotYet(
                        companion + " stays until Job " + Metadata.of(run).name() + " has ended");
            }
        }
        for (ObjectNode pod : statefulPods) {
            if (References.uses(pod.path("spec"), companion) && !References.uses(delegation.objects(), companion)) {
                throw new NotYet(
                        companion + " stays while Pod " + Metadata.of(pod).name() + " uses it");
            }
        }
    }

    /** A pod's spec does not show whether it needs a Service, a NetworkPolicy or a Role. */
    private static boolean mayUse(JsonNode podSpec, ObjectRef companion) {
        return References.isNamedInPodSpecs(companion)
                ? References.uses(podSpec, companion)
                : !NEVER_USED.contains(companion.groupKind());
    }

    private List<ObjectRef> listed(RunnableKind kind) {
        return delegation.objects().stream()
                .map(Delegation.Item::ref)
                .filter(ref -> ref.equals(kind.named(ref.name())))
                .toList();
    }
}
