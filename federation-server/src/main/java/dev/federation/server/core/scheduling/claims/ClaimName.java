package dev.federation.server.core.scheduling.claims;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NamesInUse;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A PVC that a bundle declares or mounts, or all the PVCs of one claim template of a StatefulSet.
 *
 * @param name for a template, the part of the PVCs' names before the pod's ordinal
 */
public record ClaimName(String name, boolean template) {
    /** The PVCs that decide where the workload may go. An update ignores those that its copy already has. */
    public static Set<ClaimName> followedBy(QueuedWorkload workload) {
        boolean placed = !workload.copies().isEmpty();
        if (!workload.followsClaims()
                || workload.spread() == Spread.DUPLICATED
                || (workload.spread() == Spread.DIVIDED && placed)) {
            return Set.of();
        }
        return namedBy(workload, workload.copies());
    }

    /** The bundle's PVCs, except those that the given copies already have. */
    static Set<ClaimName> namedBy(QueuedWorkload workload, List<ExistingCopy> copies) {
        Predicate<ObjectRef> isNew = ref -> copies.stream()
                .flatMap(copy -> copy.objects().stream())
                .noneMatch(object -> object.ref().equals(ref));
        Stream<PodSet> patched = workload.variants().all().stream().flatMap(variant -> variant.podSets().stream());
        List<PodSet> podSets =
                Stream.concat(workload.request().podSets().stream(), patched).toList();
        Stream<ClaimName> templates = podSets.stream()
                .filter(pods -> pods.kind() == RunnableKind.STATEFUL_SET && isNew.test(pods.ref()))
                .flatMap(pods -> pods.template().claims().stream())
                .filter(ClaimUse::perPod)
                .map(use -> new ClaimName(use.name(), true));
        Stream<ClaimName> declared = workload.request().objects().stream()
                .map(NamedObject::ref)
                .filter(ref -> ref.kind().equals(ClaimFact.KIND) && isNew.test(ref))
                .map(ref -> new ClaimName(ref.name(), false));
        Stream<ClaimName> mounted = podSets.stream()
                .flatMap(pods -> pods.template().claims().stream())
                .filter(use -> copies.isEmpty() && !use.perPod())
                .map(use -> new ClaimName(use.name(), false));
        return Stream.of(declared, templates, mounted)
                .flatMap(Function.identity())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Whether the bundle would create the PVC in a cluster that lacks it. If not, the bundle only mounts it. */
    boolean isCreatedBy(PlacementRequest request) {
        return template
                || request.objects().stream()
                        .map(NamedObject::ref)
                        .anyMatch(ref ->
                                ref.kind().equals(ClaimFact.KIND) && ref.name().equals(name));
    }

    /** The cluster's PVCs of this name, except those that are being deleted. */
    List<ClaimFact> in(Cluster cluster, String namespace) {
        ClusterObjects objects = cluster.ledger().model().objects();
        String id = namespace + "/" + name;
        Stream<ClaimFact> named = template
                ? objects.claimsFrom(id)
                        .filter(claim -> claim.id().substring(id.length()).matches("\\d+"))
                : objects.claim(id).stream();
        return named.filter(claim -> claim.state() != ClaimFact.State.DELETING).toList();
    }

    /** Whether another workload has the PVC in the cluster, is about to, or runs the StatefulSet that created it. */
    boolean isUsedIn(Cluster cluster, PlacementRequest request) {
        if (template) {
            return false;
        }
        Stream<ObjectRef> makers = in(cluster, request.namespace()).isEmpty() ? Stream.empty() : possibleStatefulSets();
        return Stream.concat(Stream.of(new ObjectRef("v1", ClaimFact.KIND, name)), makers)
                .flatMap(ref -> cluster.names().usersOf(request.namespace(), ref).keySet().stream())
                .anyMatch(user -> !user.equals(new NamesInUse.User(request.namespace(), request.name())));
    }

    /**
     * The StatefulSets that could have created the PVC. Its name is then TEMPLATE-SET-ORDINAL, and both TEMPLATE and
     * SET may contain dashes.
     */
    private Stream<ObjectRef> possibleStatefulSets() {
        int end = name.lastIndexOf('-');
        if (!name.substring(end + 1).matches("\\d+")) {
            return Stream.empty();
        }
        return IntStream.range(0, end)
                .filter(index -> name.charAt(index) == '-')
                .mapToObj(index -> new ObjectRef("apps/v1", "StatefulSet", name.substring(index + 1, end)));
    }

    @Override
    public String toString() {
        return "PVC " + name + (template ? "*" : "");
    }
}
