package dev.federation.server.release.scene;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.support.Samples;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The snapshots of the scene's clusters. */
final class MemberFacts {
    static final String ZONE = "topology.kubernetes.io/zone";

    private static final List<ObjectRef> KINDS = Stream.concat(
                    Stream.of(RunnableKind.values()).map(kind -> kind.named("any")),
                    Stream.concat(
                            Stream.of("Secret", "ConfigMap", "Service", "ServiceAccount", "PersistentVolumeClaim")
                                    .map(kind -> new ObjectRef("v1", kind, "any")),
                            Stream.of(new ObjectRef("autoscaling/v2", "HorizontalPodAutoscaler", "any"))))
            .toList();
    private static final MemberFact MEMBER = new MemberFact(
            "v1.34.3",
            List.of("*"),
            List.of("kube-*"),
            KINDS.stream().map(ObjectRef::groupKind).collect(Collectors.toSet()),
            KINDS.stream().map(ObjectRef::type).collect(Collectors.toSet()));

    private MemberFacts() {}

    static SocketAgent send(SocketAgent agent, List<Fact> facts) {
        agent.send(new AgentMessage.SnapshotChunk(0, false, List.of(MEMBER)));
        agent.send(new AgentMessage.SnapshotChunk(1, true, facts));
        agent.flush();
        return agent;
    }

    static List<Fact> large() {
        return List.of(
                node("n0", "a"),
                node("n1", "b"),
                new StorageClassFact("standard", true, true, NodeSelector.ANY, true, 1));
    }

    /** Beside the large nodes, facts that between them use every field and enum value. Two pods share a shape. */
    static List<Fact> ofEveryKind() {
        List<Fact> facts = new ArrayList<>(large());
        for (Fact sample : Samples.of(Fact.class)) {
            if (!(sample instanceof MemberFact)) {
                facts.add(renamed(sample, facts.size()));
                if (sample instanceof PodFact) {
                    facts.add(renamed(sample, facts.size()));
                }
            }
        }
        return facts;
    }

    /** The samples of one kind have one key, and would replace each other. */
    private static Fact renamed(Fact sample, int number) {
        ObjectNode fact = Json.MAPPER.valueToTree(sample);
        return Json.MAPPER.treeToValue(
                fact.has("id") ? fact.put("id", "other/sample-" + number) : fact.put("name", "sample-" + number),
                Fact.class);
    }

    private static NodeFact node(String name, String zone) {
        return new NodeFact(
                name,
                Map.of("kubernetes.io/hostname", name, ZONE, zone),
                List.of(),
                false,
                TestFacts.resources("pods=110,memory=64Gi,cpu=64"));
    }
}
