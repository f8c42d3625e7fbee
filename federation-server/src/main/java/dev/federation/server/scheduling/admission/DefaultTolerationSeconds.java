package dev.federation.server.scheduling.admission;

import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import dev.federation.server.scheduling.model.Catalog;
import java.util.ArrayList;
import java.util.List;

/**
 * A pod that says nothing about nodes that are not ready, or cannot be reached, tolerates their {@code NoExecute}
 * taint.
 */
final class DefaultTolerationSeconds implements AdmissionRule {
    private static final List<String> KEYS = List.of("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable");

    @Override
    public PodTemplate mutate(PodTemplate pod, Catalog cluster) {
        List<Toleration> tolerations = new ArrayList<>(pod.tolerations());
        for (String key : KEYS) {
            boolean mentioned = pod.tolerations().stream()
                    .anyMatch(own -> (own.key().isEmpty() || own.key().equals(key))
                            && (own.effect().isEmpty() || own.effect().equals(Taint.NO_EXECUTE)));
            if (!mentioned) {
                tolerations.add(new Toleration(key, null, Taint.NO_EXECUTE));
            }
        }
        return pod.with(pod.nodeSelector(), tolerations);
    }
}
