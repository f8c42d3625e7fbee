package dev.federation.server.support;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.api.model.projection.FactSource;
import tools.jackson.databind.JsonNode;

/** Facts, projected from Kubernetes objects written in flow-style YAML. */
public final class Stored {
    private Stored() {}

    public static Fact fact(FactSource source, String yaml) {
        JsonNode object = Json.MAPPER.valueToTree(new org.yaml.snakeyaml.Yaml().load(yaml));
        return source.project(object, "test").orElseThrow();
    }

    /** A node with its hostname label and these, as in {@code zone: a}. */
    public static Fact node(String name, int cpus, String labels) {
        return fact(FactSource.NODES, """
                {metadata: {name: %1$s, labels: {kubernetes.io/hostname: %1$s, %3$s}},
                 status: {allocatable: {cpu: %2$d, memory: 64Gi, pods: 110}}}""".formatted(name, cpus, labels));
    }

    /** A pod in the namespace ci that requests nothing. */
    public static Fact pod(String name, String node, String labels, int createdInYear) {
        return fact(FactSource.PODS, """
                {metadata: {name: %s, namespace: ci, labels: {%s}, creationTimestamp: '%d-01-01T00:00:00Z'},
                 spec: {nodeName: %s}}""".formatted(name, labels, createdInYear, node));
    }

    /** An object in the namespace ci, with the rest of its fields. */
    public static Fact inCi(FactSource source, String name, String fields) {
        return fact(source, "{metadata: {name: %s, namespace: ci}, %s}".formatted(name, fields));
    }
}
