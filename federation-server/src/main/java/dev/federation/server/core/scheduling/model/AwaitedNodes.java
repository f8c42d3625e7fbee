package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.PodFact;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The nodes that a snapshot knows only from pods that were bound to them. Pods and nodes have separate watches, so the
 * first pods of a new node can arrive before it does. A node that was removed before its pods is not awaited.
 */
final class AwaitedNodes {
    private final Map<String, Set<String>> podsByNode = new HashMap<>();

    int count() {
        return podsByNode.size();
    }

    boolean contains(String node) {
        return podsByNode.containsKey(node);
    }

    void addPod(PodFact pod) {
        podsByNode.computeIfAbsent(pod.node(), unused -> new HashSet<>()).add(pod.id());
    }

    void removePod(PodFact pod) {
        podsByNode.computeIfPresent(pod.node(), (node, pods) -> pods.remove(pod.id()) && pods.isEmpty() ? null : pods);
    }

    void arrived(String node) {
        podsByNode.remove(node);
    }
}
