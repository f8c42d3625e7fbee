package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.Resources;
import dev.federation.api.label.LabelSelector;

/**
 * What the fleet's admin has set for a namespace, across the whole fleet.
 *
 * @param quota the most that its placed pods may request; a resource that is not named has no limit
 * @param weight its share of the fleet, relative to other namespaces that are waiting for room
 * @param clusterSelector the clusters that its work may go to
 */
public record NamespaceTerms(String namespace, Resources quota, int weight, LabelSelector clusterSelector) {
    /** For a namespace that may use every cluster. */
    public NamespaceTerms(String namespace, Resources quota, int weight) {
        this(namespace, quota, weight, LabelSelector.EVERYTHING);
    }

    public static NamespaceTerms plain(String namespace) {
        return new NamespaceTerms(namespace, Resources.NONE, 1);
    }

    public boolean hasQuota() {
        return !quota.amounts().isEmpty();
    }
}
