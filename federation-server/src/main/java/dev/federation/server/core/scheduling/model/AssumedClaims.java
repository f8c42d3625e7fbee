package dev.federation.server.core.scheduling.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The volumes that held pods are expected to get for their unbound claims, so that no volume is promised twice. */
public final class AssumedClaims {
    /** By claim id, one entry for each held pod that mounts the claim. The first decides. */
    private final Map<String, List<Binding>> bindings = new HashMap<>();

    private final Map<String, Integer> claimsByVolume = new HashMap<>();

    /**
     * What an unbound claim gets when its pod goes to a node.
     *
     * @param volume empty if one is to be provisioned for that node
     */
    public record Binding(String claim, String volume, String node) {}

    public Optional<Binding> of(String claim) {
        return Optional.ofNullable(bindings.get(claim)).map(all -> all.get(0));
    }

    public boolean isPromised(String volume) {
        return claimsByVolume.containsKey(volume);
    }

    public void add(Binding binding) {
        List<Binding> all = bindings.computeIfAbsent(binding.claim(), unused -> new ArrayList<>());
        count(all, -1);
        all.add(binding);
        count(all, 1);
    }

    public void remove(Binding binding) {
        bindings.computeIfPresent(binding.claim(), (claim, all) -> {
            count(all, -1);
            all.remove(binding);
            count(all, 1);
            return all.isEmpty() ? null : all;
        });
    }

    private void count(List<Binding> ofOneClaim, int sign) {
        if (!ofOneClaim.isEmpty()) {
            claimsByVolume.merge(ofOneClaim.get(0).volume(), sign, (had, more) -> had + more == 0 ? null : had + more);
        }
    }
}
