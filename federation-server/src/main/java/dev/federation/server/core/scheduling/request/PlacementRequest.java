package dev.federation.server.core.scheduling.request;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Placement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle asks of a cluster.
 *
 * @param id its workload's
 * @param since when it joined the queue
 * @param podSets the pods that need room
 * @param services the selectors of its Services
 * @param avoided the clusters to leave alone for now, each with the reason
 * @param running for a new revision, the copy that it updates
 * @param replacement whether it takes the place of a copy in a cluster that is lost or drained
 * @param overrideProblem why the overrides that the cluster selects cannot be applied
 * @param features what the cluster's agent must be able to do
 * @param claims where its PVCs exist already; null if they do nowhere, or have yet to be looked for
 */
public record PlacementRequest(
        UUID id,
        String namespace,
        String name,
        Instant since,
        Placement placement,
        List<PodSet> podSets,
        List<LabelSelector> services,
        List<NamedObject> objects,
        Map<String, String> avoided,
        @Nullable Running running,
        @Nullable Tie tie,
        boolean replacement,
        @Nullable String overrideProblem,
        Set<Feature> features,
        @Nullable Claims claims) {

    /** The clusters that have its data, which may be none, and why no other will do. */
    public record Claims(Set<String> clusters, String why) {}

    /**
     * The only cluster that will do.
     *
     * @param despiteCordon whether it serves work that is there already
     */
    public record Tie(String cluster, String why, boolean despiteCordon) {}

    /**
     * What an update finds in its cluster.
     *
     * @param owners the runnables that it replaces, whose room it is credited
     * @param replicas by runnable id, how many of each it is credited
     * @param pinned by runnable id, what service affinity required of them
     */
    public record Running(
            Set<PodFact.Owner> owners, Map<String, Integer> replicas, Map<String, LabelSelector> pinned) {}

    /** A question about a bundle that is no workload. */
    public static PlacementRequest hypothetical(
            String namespace,
            Placement placement,
            List<PodSet> podSets,
            List<LabelSelector> services,
            List<NamedObject> objects,
            Set<Feature> features) {
        return new PlacementRequest(
                new UUID(0, 0),
                namespace,
                "",
                Instant.EPOCH,
                placement,
                podSets,
                services,
                objects,
                Map.of(),
                null,
                null,
                false,
                null,
                features,
                null);
    }

    public PlacementRequest with(Claims found) {
        return new PlacementRequest(
                id,
                namespace,
                name,
                since,
                placement,
                podSets,
                services,
                objects,
                avoided,
                running,
                tie,
                replacement,
                overrideProblem,
                features,
                found);
    }

    public boolean isUpdate() {
        return running != null;
    }

    /** Whether the pods of this owner make way for the request's. */
    public boolean replaces(PodFact.@Nullable Owner owner) {
        return owner != null
                && owner.attempt().workload().equals(id)
                && (running == null || running.owners().contains(owner));
    }

    /** Whether a pod that arrives somewhere could let it fit. */
    public boolean dependsOnPeers() {
        return !placement.serviceAffinity().isEmpty()
                || podSets.stream().anyMatch(pods -> pods.template().peers().canBeMetByArrivals());
    }
}
