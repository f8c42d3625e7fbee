package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/** A node. Its conditions are left out: Kubernetes turns those that matter into taints. */
public record NodeFact(
        String name, Map<String, String> labels, List<Taint> taints, boolean unschedulable, Resources allocatable)
        implements Fact {
    public static final String KIND = "Node";

    public NodeFact {
        requireNonNull(name);
        requireNonNull(allocatable);
        labels = Map.copyOf(labels);
        taints = List.copyOf(taints);
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
