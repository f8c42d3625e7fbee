package dev.federation.api.facts;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The labels that Kubernetes gives a Job's pods, each under its old key and its new one. */
public final class JobLabels {
    public static final List<String> NAME = List.of("job-name", "batch.kubernetes.io/job-name");
    public static final List<String> UID = List.of("controller-uid", "batch.kubernetes.io/controller-uid");

    private JobLabels() {}

    public static Map<String, String> of(String name, String uid) {
        Map<String, String> labels = new TreeMap<>();
        NAME.forEach(key -> labels.put(key, name));
        UID.forEach(key -> labels.put(key, uid));
        return labels;
    }
}
