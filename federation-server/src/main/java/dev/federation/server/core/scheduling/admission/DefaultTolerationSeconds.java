package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.ArrayList;
import java.util.List;

/** Adds tolerations for the {@code NoExecute} taints of unready and unreachable nodes, unless the pod has its own. */
final class DefaultTolerationSeconds implements AdmissionRule {
    private static final List<String> KEYS = List.of("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable");

    @Override
    public PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        List<Toleration> tolerations = new ArrayList<>(pod.tolerations());
        for (String key : KEYS) {
            if (!mentions(pod, key)) {
                tolerations.add(new Toleration(key, null, Taint.NO_EXECUTE));
            }
        }
        return pod.with(pod.nodeSelector(), tolerations);
    }

    private static boolean mentions(PodTemplate pod, String key) {
        for (Toleration own : pod.tolerations()) {
            if ((own.key().isEmpty() || own.key().equals(key))
                    && (own.effect().isEmpty() || own.effect().equals(Taint.NO_EXECUTE))) {
                return true;
            }
        }
        return false;
    }
}
