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
import org.jspecify.annotations.Nullable;

/**
 * A revision's place in the queue. It makes a {@link PlacementRequest} of each cluster.
 *
 * @param request the bundle as it was written, asked of a cluster that has no copy
 * @param autoscaled by runnable id, the replicas that a copy in a new cluster starts with
 * @param spared by cluster, the ids of the Pods and Jobs that have run there, and need no room
 * @param slots how many more clusters may be given the revision now
 * @param followsClaims whether it is to go only where its PVCs are
 * @param keptIn the cluster that has the objects which an earlier workload of its name kept
 * @param otherwise what to try if this fits nowhere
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
    /** For a bundle that is no workload. */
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

    /** An update of a bundle that keeps together stays where it is. */
    public boolean mayGoTo(Cluster cluster) {
        return spread() != Spread.TOGETHER
                || copies.isEmpty()
                || copyIn(cluster).isPresent();
    }

    /** A cluster's labels are matched when the revision goes there, and not again. */
    public ClusterOverrides cutFor(Cluster cluster) {
        Optional<ExistingCopy> copy = copyIn(cluster);
        return copy.filter(there -> there.state() == ExistingCopy.State.CURRENT)
                .map(ExistingCopy::cut)
                .orElseGet(() -> underQuota(
                        cluster,
                        new ClusterOverrides(
                                variants.selectedBy(cluster.registration().labels()),
                                copy.map(there -> there.cut().replicas()).orElse(autoscaled),
                                copy.map(there -> there.cut().omitted())
                                        .orElseGet(() -> variants.omittedAt(HookEvent.INSTALL)))));
    }

    private ClusterOverrides underQuota(Cluster cluster, ClusterOverrides cut) {
        return cluster.termsOf(request.namespace()).hasQuota()
                ? cut.withOneRunAtATime(
                        cluster.cronJobsUnderQuota(request.namespace(), variants.podSets(request.podSets(), cut)))
                : cut;
    }

    /**
     * Where it has a copy, a runnable that does not change keeps its room, and one that does is credited its own.
     */
    public PlacementRequest in(Cluster cluster, ClusterOverrides cut) {
        Optional<ExistingCopy> copy = copyIn(cluster);
        Set<String> ran = spared.getOrDefault(cluster.name(), Set.of());
        if (copy.isEmpty() && ran.isEmpty() && cut.equals(ClusterOverrides.WHOLE)) {
            return request;
        }
        List<NamedObject> objects = variants.objects(request.objects(), cut, spread());
        Set<String> unchanged = copy.stream()
                .flatMap(there -> there.objects().stream())
                .filter(Set.copyOf(objects)::contains)
                .map(object -> object.ref().id())
                .collect(Collectors.toCollection(HashSet::new));
        List<PodSet> changed = variants.podSets(request.podSets(), cut).stream()
                .filter(pods -> !unchanged.contains(pods.ref().id())
                        && !ran.contains(pods.ref().id()))
                .toList();
        // Service affinity is worked out anew for whatever changes, which may change its pods.
        Optional<List<PodSet>> added = copy.filter(
                        there -> request.placement().serviceAffinity().isEmpty())
                .flatMap(there -> there.added(changed, cut));
        if (added.isPresent()) {
            changed.forEach(pods -> unchanged.add(pods.ref().id()));
        }
        Set<String> dropped = copy.map(there -> dropped(there, objects, cut)).orElse(Set.of());
        // What a revision drops keeps its room until the revision's services are available.
        boolean hasServices = request.podSets().stream().anyMatch(pods -> !pods.finishes());
        if (hasServices) {
            unchanged.addAll(dropped);
        }
        unchanged.addAll(cut.omitted());
        Set<Feature> features = new HashSet<>(request.features());
        if (hasServices && !dropped.isEmpty()) {
            features.add(Feature.SAFE_REMOVAL);
        }
        return new PlacementRequest(
                request.id(),
                request.namespace(),
                request.name(),
                request.since(),
                request.placement(),
                added.orElse(changed),
                variants.services(request.services(), cut),
                objects,
                request.avoided(),
                copy.map(there -> running(there, unchanged)).orElse(null),
                request.tie(),
                request.replacement(),
                variants.problem(cut).orElse(null),
                features,
                request.claims());
    }

    private static Set<String> dropped(ExistingCopy copy, List<NamedObject> objects, ClusterOverrides cut) {
        Set<String> kept = objects.stream().map(object -> object.ref().id()).collect(Collectors.toSet());
        return copy.objects().stream()
                .map(NamedObject::ref)
                .filter(ref -> !kept.contains(ref.id()) && !cut.omits(ref))
                .map(ObjectRef::id)
                .collect(Collectors.toSet());
    }

    private static PlacementRequest.Running running(ExistingCopy copy, Set<String> unchanged) {
        Set<PodFact.Owner> replaced = copy.objects().stream()
                .map(NamedObject::ref)
                .filter(ref ->
                        RunnableKind.of(ref).filter(RunnableKind::holdsRoom).isPresent())
                .filter(ref -> !unchanged.contains(ref.id()))
                .map(ref -> new PodFact.Owner(copy.attempt(), ref.id()))
                .collect(Collectors.toSet());
        Map<String, Integer> credited = new HashMap<>(copy.replicas());
        unchanged.forEach(runnable -> credited.put(runnable, 0));
        return new PlacementRequest.Running(replaced, credited, copy.pinned());
    }
}
