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
 * @param id the workload's id
 * @param since when the workload joined the queue
 * @param podSets the pods that need room
 * @param services the selectors of the bundle's Services
 * @param avoided the clusters to leave alone for now, each with the reason
 * @param running for an update, what it replaces in the cluster
 * @param replacement whether it takes the place of a copy in a cluster that is lost or drained
 * @param overrideProblem why the overrides that the cluster selects cannot be applied
 * @param features what the cluster's agent must be able to do
 * @param claims where the bundle's PVCs already exist; null if nowhere, or if they have not been looked for yet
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

    /** The clusters that have the bundle's data, possibly none, and the reason to give for every other cluster. */
    public record Claims(Set<String> clusters, String why) {}

    /**
     * The only cluster that the request may go to.
     *
     * @param despiteCordon whether a cordon is ignored, because the request serves work that is already there
     */
    public record Tie(String cluster, String why, boolean despiteCordon) {}

    /**
     * What an update replaces in its cluster.
     *
     * @param owners the runnables that it replaces, whose room counts as free for it
     * @param replicas by runnable id, how many existing replicas it replaces
     * @param pinned by runnable id, the node labels that service affinity required of them
     */
    public record Running(
            Set<PodFact.Owner> owners, Map<String, Integer> replicas, Map<String, LabelSelector> pinned) {}

    /** A request for a bundle that has not been submitted, as for an explanation. */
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

    /** Whether the request replaces the pods of this owner. */
    public boolean replaces(PodFact.@Nullable Owner owner) {
        return owner != null
                && owner.attempt().workload().equals(id)
                && (running == null || running.owners().contains(owner));
    }

    /** Whether the arrival of another pod could make the request fit. */
    public boolean dependsOnPeers() {
        return !placement.serviceAffinity().isEmpty()
                || podSets.stream().anyMatch(pods -> pods.template().peers().canBeMetByArrivals());
    }
}
