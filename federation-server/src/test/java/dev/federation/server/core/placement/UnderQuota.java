package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.deployment;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import org.junit.jupiter.api.BeforeEach;

/** One roomy cluster, and a namespace with a quota of 4 cpu. */
abstract class UnderQuota {
    final Story story = new Story();
    final ScriptedMember a = story.join("a", 32, 32, 32);

    @BeforeEach
    void setTheQuota() {
        story.agree("ci", "cpu=4", 1);
    }

    long usedCpus() {
        return story.used("ci").get("cpu") / 1000;
    }

    static String node() {
        return ((NodeFact) TestFacts.nodes(32).get(0)).name();
    }

    static PodFact terminating(PodFact pod) {
        return new PodFact(pod.id(), pod.node(), pod.shape(), pod.createdAt(), pod.owner(), true);
    }

    static String daemonSet(String name, int cpus) {
        return deployment(name, 1, cpus).replace("Deployment", "DaemonSet").replace("replicas: 1, ", "");
    }

    static String autoscaler(String name, int maxReplicas) {
        return """
                {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %1$s},
                 spec: {maxReplicas: %2$d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %1$s}}}
                """.formatted(name, maxReplicas);
    }
}
