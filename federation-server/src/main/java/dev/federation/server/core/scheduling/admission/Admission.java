package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodTemplate;
import dev.federation.api.model.policy.OwnerLimits;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.model.IncomingPod;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The registry of admission rules for a single pod. {@link ResourceQuota} is apart, as it checks all pods at once. */
public final class Admission {
    /** In the API server's order: a missing request defaults to the limit before a LimitRange can supply one. */
    private static final List<AdmissionRule> ALL = List.of(
            new NamespaceLifecycle(),
            new RequestDefaults(),
            new LimitRange(),
            new DefaultTolerationSeconds(),
            new RuntimeClass(),
            new HugePages());

    private Admission() {}

    public static Stream<String> names() {
        return Stream.concat(
                ALL.stream().map(AdmissionRule::name),
                Stream.of(OwnerLimits.POD_SECURITY, OwnerLimits.OWNER_LIMITS, ResourceQuota.NAME));
    }

    /** The pod as this cluster would store it. */
    public static IncomingPod admit(PodTemplate template, ClusterObjects cluster) {
        return cluster.admitted(template, Admission::mutate);
    }

    private static IncomingPod mutate(PodTemplate template, ClusterObjects cluster) {
        PodTemplate pod = template;
        for (AdmissionRule rule : ALL) {
            pod = rule.mutate(pod, cluster);
        }
        return IncomingPod.of(pod);
    }

    public static Optional<Reason> objection(IncomingPod pod, ClusterObjects cluster) {
        for (AdmissionRule rule : ALL) {
            Optional<String> objection = rule.objection(pod.template(), cluster);
            if (objection.isPresent()) {
                return Optional.of(new Reason(rule.name(), objection.get(), 0));
            }
        }
        return Optional.empty();
    }
}
