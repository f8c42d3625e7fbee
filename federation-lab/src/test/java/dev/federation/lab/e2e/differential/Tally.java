package dev.federation.lab.e2e.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What a run has seen. */
final class Tally {
    /** Each rule, and how Kubernetes words a rejection by it. */
    private static final Map<String, Pattern> RULES = new TreeMap<>(Map.ofEntries(
            rule("NodeUnschedulable", "\\b([2-9]|\\d\\d) node\\(s\\) were unschedulable"),
            rule("TaintToleration", "untolerated taint"),
            rule("NodeAffinity", "node affinity/selector"),
            rule("NodePorts", "free ports"),
            rule("NodeResourcesFit", "Insufficient"),
            rule("VolumeRestrictions", "ReadWriteOncePod"),
            rule("VolumeBinding", "persistent volumes to bind|PersistentVolume's node affinity"),
            rule("VolumeZone", "volume zone"),
            rule("PodTopologySpread", "topology spread"),
            rule("InterPodAffinity, affinity", "pod affinity rules"),
            rule("InterPodAffinity, anti-affinity", "pod anti-affinity rules"),
            rule("InterPodAffinity, of existing pods", "existing pods anti-affinity"),
            rule("LimitRange", "usage per (Container|Pod)|limit to request ratio"),
            rule("ResourceQuota", "(exceeded|failed) quota"),
            rule("RuntimeClass", "RuntimeClass|runtimeClass"),
            rule("Validation", "is invalid")));

    private final Map<String, Integer> rejections = new TreeMap<>();
    private int disagreements;
    private int pods;
    private int fitting;
    private int refused;

    Tally() {
        RULES.keySet().forEach(rule -> rejections.put(rule, 0));
    }

    void add(int round, JsonNode pod, boolean admitted, Answer real, Answer ours) {
        pods++;
        fitting += real.fits() ? 1 : 0;
        refused += admitted ? 0 : 1;
        RULES.forEach((rule, wording) ->
                rejections.merge(rule, wording.matcher(real.why()).find() ? 1 : 0, Integer::sum));
        if (!real.agreesWith(ours)) {
            disagreements++;
            System.out.printf("Round %d: %s%n  Kubernetes: %s%n  Federation: %s%n", round, pod, real, ours);
        }
    }

    int disagreements() {
        return disagreements;
    }

    void assertNotTrivial() {
        assertThat(fitting).as("pods that fit somewhere, of %s", this).isGreaterThan(pods / 5);
        assertThat(pods - fitting - refused)
                .as("pods that fit nowhere, of %s", this)
                .isGreaterThan(pods / 10);
        assertThat(rejections).as("pods that each rule has rejected").doesNotContainValue(0);
    }

    @Override
    public String toString() {
        return "%d pods: %d fit somewhere, %d nowhere, %d refused, %d disagreements. Rejections: %s"
                .formatted(pods, fitting, pods - fitting - refused, refused, disagreements, rejections);
    }

    private static Map.Entry<String, Pattern> rule(String name, String wording) {
        return Map.entry(name, Pattern.compile(wording));
    }
}
