package dev.federation.server.scheduling.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The volumes that held pods are expected to get for their unbound claims, so that no volume is promised twice. */
public final class AssumedClaims {
    /** By claim id, one entry for each held pod that mounts the claim. The first decides. */
    private final Map<String, List<Binding>> bindings = new HashMap<>();

    /**
     * What an unbound claim gets when its pod goes to a node.
     *
     * @param volume empty if one is to be provisioned for that node
     */
    public record Binding(String claim, String volume, String node) {}

    public Optional<Binding> of(String claim) {
        return Optional.ofNullable(bindings.get(claim)).map(all -> all.get(0));
    }

    public Set<String> volumes() {
        return bindings.values().stream().map(all -> all.get(0).volume()).collect(Collectors.toSet());
    }

    public void add(Binding binding) {
        bindings.computeIfAbsent(binding.claim(), unused -> new ArrayList<>()).add(binding);
    }

    public void remove(Binding binding) {
        bindings.computeIfPresent(binding.claim(), (claim, all) -> all.remove(binding) && all.isEmpty() ? null : all);
    }
}
