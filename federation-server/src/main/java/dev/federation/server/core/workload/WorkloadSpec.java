package dev.federation.server.core.workload;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.Feature;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.Variants;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What was submitted, without the documents themselves, which are stored encrypted.
 *
 * @param digest equal for submissions that mean the same
 * @param services the selectors of its Services
 * @param objects in the order in which to create them
 * @param autoscaled the ids of the runnables whose replicas an autoscaler decides
 * @param templates by the id of each Deployment and ReplicaSet, the digest of its pod template and its overrides
 * @param features what an agent must be able to do to be given this bundle
 * @param keepsObjects whether some object stays in its cluster when the workload is deleted
 */
public record WorkloadSpec(
        String digest,
        Map<String, String> labels,
        Placement placement,
        List<PodSet> podSets,
        List<LabelSelector> services,
        List<NamedObject> objects,
        Duration keptAfterFinish,
        Set<String> autoscaled,
        Map<String, String> templates,
        Variants variants,
        Set<Feature> features,
        boolean keepsObjects) {
    public SpreadPolicy policy() {
        return SpreadPolicy.of(placement.replicas());
    }

    public Optional<NamedObject> find(ObjectRef ref) {
        return objects.stream()
                .filter(object -> object.ref().id().equals(ref.id()))
                .findFirst();
    }

    /** Whether the bundle ends by itself: it has runnables, and none is a long-running service. */
    public boolean finishes() {
        return !podSets.isEmpty() && podSets.stream().allMatch(PodSet::finishes);
    }

    public int replicas() {
        return podSets.stream().mapToInt(PodSet::replicas).sum();
    }

    /** The bundle as a cluster with these overrides gets it. */
    public WorkloadSpec withOverrides(ClusterOverrides overrides) {
        if (overrides.equals(ClusterOverrides.WHOLE) && variants.equals(Variants.NONE)) {
            return this;
        }
        List<NamedObject> patched = variants.objects(objects, overrides, placement.replicas());
        return with(
                variants.podSets(podSets, overrides), variants.services(services, overrides), patched, Variants.NONE);
    }

    public WorkloadSpec with(List<NamedObject> renamed) {
        return with(podSets, services, renamed, variants);
    }

    private WorkloadSpec with(
            List<PodSet> pods, List<LabelSelector> selectors, List<NamedObject> named, Variants rest) {
        return new WorkloadSpec(
                digest,
                labels,
                placement,
                pods,
                selectors,
                named,
                keptAfterFinish,
                autoscaled,
                templates,
                rest,
                features,
                keepsObjects);
    }

    /** Why no second copy may start while the first may still run; empty if the bundle may fail over. */
    public Optional<String> whyNoFailover() {
        return whyNoFailover(false);
    }

    /** The same, but if the cluster is reachable a CronJob is no obstacle, since the agent can suspend it. */
    public Optional<String> whyNoFailover(boolean reachable) {
        if (placement.failover() != null) {
            return placement.failover() ? Optional.empty() : Optional.of("Its placement has failover: false");
        }
        Stream<PodSet> anywhere =
                Stream.concat(podSets.stream(), variants.all().stream().flatMap(variant -> variant.podSets().stream()));
        return runOnce().stream()
                .findFirst()
                .map(object -> object.ref() + " must not run twice")
                .or(() -> anywhere.filter(pods -> !pods.template().claims().isEmpty())
                        .findFirst()
                        .map(pods -> pods.ref() + " has claims, whose data would stay behind"))
                .or(() -> claims().findFirst().map(claim -> "The data in " + claim + " would stay behind"))
                .or(() -> podSets.stream()
                        .filter(pods -> policy().usesOneCluster())
                        .filter(pods -> pods.kind() == RunnableKind.STATEFUL_SET
                                || (pods.kind() == RunnableKind.CRON_JOB && !reachable))
                        .findFirst()
                        .map(pods -> pods.ref() + " must not run in two clusters"))
                .or(() -> Optional.of("It has no runnable").filter(unused -> podSets.isEmpty()))
                .map(why -> why + ", and its placement lacks failover: true");
    }

    public Set<String> samePodsAs(WorkloadSpec other) {
        return templates.keySet().stream()
                .filter(id -> Objects.equals(templates.get(id), other.templates.get(id)))
                .collect(Collectors.toSet());
    }

    public boolean sharesClaimWith(WorkloadSpec other) {
        return !Collections.disjoint(claimNames(), other.claimNames());
    }

    /** The PVCs that the bundle declares or mounts, apart from pods' ephemeral ones. */
    private Set<String> claimNames() {
        Stream<String> mounted = podSets.stream()
                .flatMap(pods -> pods.template().claims().stream()
                        .filter(use -> !use.perPod() || pods.kind() == RunnableKind.STATEFUL_SET))
                .map(ClaimUse::name);
        return Stream.concat(claims().map(ObjectRef::name), mounted).collect(Collectors.toSet());
    }

    private Stream<ObjectRef> claims() {
        return objects.stream().map(NamedObject::ref).filter(ref -> ref.kind().equals(ClaimFact.KIND));
    }

    /** The objects that make pods, each once. */
    public List<NamedObject> runnables() {
        return podSets.stream().map(this::objectOf).distinct().toList();
    }

    public NamedObject objectOf(PodSet pods) {
        return find(pods.ref()).orElseThrow();
    }

    /** Its Pods and Jobs. */
    public List<NamedObject> runOnce() {
        return podSets.stream()
                .filter(pods -> pods.kind().runsOnce())
                .map(this::objectOf)
                .distinct()
                .toList();
    }
}
