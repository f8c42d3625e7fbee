package dev.federation.server.core.scheduling.pending;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.HookEvent;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A revision that is waiting for clusters. It produces a {@link PlacementRequest} for each cluster.
 *
 * @param request the bundle as it was submitted, which is what a cluster without a copy is asked for
 * @param autoscaled by pod set id, the replicas that a copy in a new cluster starts with
 * @param spared by cluster, the ids of the Pods and Jobs that have already run there, and so need no room
 * @param slots how many more clusters may be given the revision now
 * @param followsClaims whether the revision may go only where its PVCs are
 * @param keptIn the cluster where an earlier workload of the same name kept objects
 * @param otherwise another revision to try if this one fits nowhere
 */
public record QueuedWorkload(
        PlacementRequest request,
        int revision,
        Variants variants,
        List<ExistingCopy> copies,
        Map<String, Integer> autoscaled,
        Map<String, Set<String>> spared,
        int slots,
        boolean followsClaims,
        @Nullable String keptIn,
        @Nullable QueuedWorkload otherwise) {
    /** For a bundle that has not been submitted, as for an explanation. */
    public static QueuedWorkload hypothetical(PlacementRequest request, Variants variants) {
        return new QueuedWorkload(
                request,
                0,
                variants,
                List.of(),
                Map.of(),
                Map.of(),
                Integer.MAX_VALUE,
                request.placement().followClaims(),
                null,
                null);
    }

    public QueuedWorkload or(QueuedWorkload other) {
        return new QueuedWorkload(
                request, revision, variants, copies, autoscaled, spared, slots, followsClaims, keptIn, other);
    }

    public QueuedWorkload with(PlacementRequest.Claims found) {
        return new QueuedWorkload(
                request.with(found),
                revision,
                variants,
                copies,
                autoscaled,
                spared,
                slots,
                followsClaims,
                keptIn,
                otherwise);
    }

    public UUID id() {
        return request.id();
    }

    public Spread spread() {
        return request.placement().replicas();
    }

    public Optional<ExistingCopy> copyIn(Cluster cluster) {
        for (ExistingCopy copy : copies) {
            if (copy.cluster().equals(cluster.name())) {
                return Optional.of(copy);
            }
        }
        return Optional.empty();
    }

    /** Whether some cluster has the revision already. */
    public boolean hasBegun() {
        return request.replacement() || copies.stream().anyMatch(copy -> copy.state() == ExistingCopy.State.CURRENT);
    }

    /** An update of a bundle that goes to one cluster must stay in that cluster. */
    public boolean mayGoTo(Cluster cluster) {
        return spread() != Spread.TOGETHER
                || copies.isEmpty()
                || copyIn(cluster).isPresent();
    }

    /** The overrides for a cluster. Its labels are matched once, when the revision first goes there. */
    public ClusterOverrides overridesFor(Cluster cluster) {
        Optional<ExistingCopy> copy = copyIn(cluster);
        return copy.filter(there -> there.state() == ExistingCopy.State.CURRENT)
                .map(ExistingCopy::overrides)
                .orElseGet(() -> underQuota(
                        cluster,
                        new ClusterOverrides(
                                variants.selectedBy(cluster.registration().labels()),
                                copy.map(there -> there.overrides().replicas()).orElse(autoscaled),
                                copy.map(there -> there.overrides().omitted())
                                        .orElseGet(() -> variants.omittedAt(HookEvent.INSTALL)))));
    }

    private ClusterOverrides underQuota(Cluster cluster, ClusterOverrides overrides) {
        return cluster.termsOf(request.namespace()).hasQuota()
                ? overrides.withOneRunAtATime(
                        cluster.cronJobsUnderQuota(request.namespace(), variants.podSets(request.podSets(), overrides)))
                : overrides;
    }

    /**
     * The request for one cluster. If the workload has a copy there, an unchanged runnable keeps its room, and a
     * changed runnable may reuse the room of its old pods.
     */
    public PlacementRequest in(Cluster cluster, ClusterOverrides overrides) {
        Optional<ExistingCopy> copy = copyIn(cluster);
        Set<String> ran = spared.getOrDefault(cluster.name(), Set.of());
        if (copy.isEmpty() && ran.isEmpty() && overrides.equals(ClusterOverrides.WHOLE)) {
            return request;
        }
        List<NamedObject> objects = variants.objects(request.objects(), overrides, spread());
        Set<String> unchanged = copy.stream()
                .flatMap(there -> there.objects().stream())
                .filter(Set.copyOf(objects)::contains)
                .map(object -> object.ref().id())
                .collect(Collectors.toCollection(HashSet::new));
        List<PodSet> changed = variants.podSets(request.podSets(), overrides).stream()
                .filter(pods -> !unchanged.contains(pods.ref().id())
                        && !ran.contains(pods.ref().id()))
                .toList();
        // Service affinity is worked out again for a changed runnable, so even scaling may change its pods.
        Optional<List<PodSet>> added = copy.filter(
                        there -> request.placement().serviceAffinity().isEmpty())
                .flatMap(there -> there.added(changed, overrides));
        if (added.isPresent()) {
            changed.forEach(pods -> unchanged.add(pods.ref().id()));
        }
        Set<String> dropped =
                copy.map(there -> dropped(there, objects, overrides)).orElse(Set.of());
        // What a revision drops keeps its room until the revision's services are available.
        boolean hasServices = request.podSets().stream().anyMatch(pods -> !pods.finishes());
        if (hasServices) {
            unchanged.addAll(dropped);
        }
        unchanged.addAll(overrides.omitted());
        Set<Feature> features = new HashSet<>(request.features());
        // Going back drops only what the cancelled update added, and that may go at once.
        if (hasServices && !dropped.isEmpty() && !copy.orElseThrow().cancelled()) {
            features.add(Feature.SAFE_REMOVAL);
        }
        return new PlacementRequest(
                request.id(),
                request.namespace(),
                request.name(),
                request.since(),
                request.placement(),
                added.orElse(changed),
                variants.services(request.services(), overrides),
                objects,
                request.avoided(),
                copy.map(there -> running(there, unchanged)).orElse(null),
                request.tie(),
                request.replacement(),
                variants.problem(overrides).orElse(null),
                features,
                request.claims());
    }

    private static Set<String> dropped(ExistingCopy copy, List<NamedObject> objects, ClusterOverrides overrides) {
        Set<String> kept = objects.stream().map(object -> object.ref().id()).collect(Collectors.toSet());
        return copy.objects().stream()
                .map(NamedObject::ref)
                .filter(ref -> !kept.contains(ref.id()) && !overrides.omits(ref))
                .map(ObjectRef::id)
                .collect(Collectors.toSet());
    }

    private static PlacementRequest.Running running(ExistingCopy copy, Set<String> unchanged) {
        Set<String> changed = copy.objects().stream()
                .map(NamedObject::ref)
                .filter(ref ->
                        RunnableKind.of(ref).filter(RunnableKind::holdsRoom).isPresent())
                .map(ObjectRef::id)
                .filter(id -> !unchanged.contains(id))
                .collect(Collectors.toSet());
        // The copy lists no pod sets for the runnables of earlier revisions, so each of those counts as having one.
        Set<PodFact.Owner> replaced = Stream.concat(changed.stream(), copy.replicas().keySet().stream())
                .filter(podSet -> changed.contains(PodSet.objectIdOf(podSet)))
                .map(podSet -> new PodFact.Owner(copy.attempt(), podSet))
                .collect(Collectors.toSet());
        Map<String, Integer> credited = new HashMap<>(copy.replicas());
        unchanged.forEach(runnable -> credited.put(runnable, 0));
        credited.replaceAll((podSet, count) -> unchanged.contains(PodSet.objectIdOf(podSet)) ? 0 : count);
        return new PlacementRequest.Running(replaced, credited, copy.pinned());
    }
}
