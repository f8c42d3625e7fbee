package dev.federation.api.model.projection;

import dev.federation.api.facts.JobLabels;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import java.util.HashMap;
import java.util.Map;

/**
 * Predicts the labels that a controller adds to its pods, which rules such as {@code matchLabelKeys:
 * [pod-template-hash]} rely on. Where the member will generate the value, a placeholder that no other pod has is used.
 */
final class GeneratedLabels {
    private GeneratedLabels() {}

    /** Returns only the labels that the pod's own rules mention, so that otherwise identical pods stay equal. */
    static Map<String, String> of(ObjectRef runnable, Field template) {
        String madeUp = "new-" + runnable.name() + "-"
                + Integer.toHexString(template.node().hashCode());
        Map<String, String> labels = new HashMap<>(
                switch (RunnableKind.of(runnable).orElseThrow()) {
                    case POD, REPLICA_SET -> Map.<String, String>of();
                    case DEPLOYMENT -> Map.of("pod-template-hash", madeUp);
                    case STATEFUL_SET, DAEMON_SET -> Map.of("controller-revision-hash", madeUp);
                    case JOB -> JobLabels.of(runnable.name(), madeUp);
                    case CRON_JOB -> JobLabels.of(madeUp, madeUp);
                });
        Field spec = template.get("spec");
        String rules = spec.get("affinity").node().toString()
                + spec.get("topologySpreadConstraints").node();
        labels.keySet().removeIf(key -> !rules.contains('"' + key + '"'));
        return labels;
    }
}
