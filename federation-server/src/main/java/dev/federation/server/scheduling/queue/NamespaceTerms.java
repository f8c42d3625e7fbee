package dev.federation.server.scheduling.queue;

import dev.federation.api.facts.Resources;

/**
 * What the operator says about a namespace, for the whole fleet.
 *
 * @param quota the most that its placed pods may request; a resource that it does not name has no limit
 * @param weight its share of the fleet, beside other namespaces that are waiting for room
 */
public record NamespaceTerms(String namespace, Resources quota, int weight) {
    public static NamespaceTerms plain(String namespace) {
        return new NamespaceTerms(namespace, Resources.NONE, 1);
    }
}
