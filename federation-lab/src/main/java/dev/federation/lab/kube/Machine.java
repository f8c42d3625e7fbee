package dev.federation.lab.kube;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TaintBuilder;

/** Describes a node. Unless told otherwise it has 4 CPUs, 64 GiB and room for 110 pods. */
public final class Machine {
    private final NodeBuilder node = new NodeBuilder().withNewSpec().endSpec();

    private Machine(String name) {
        node.withNewMetadata().withName(name).endMetadata();
        node.withNewStatus()
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus();
    }

    public static Machine named(String name) {
        return new Machine(name)
                .label("kubernetes.io/hostname", name)
                .label("kubernetes.io/os", "linux")
                .cpu("4")
                .memory("64Gi")
                .resource("ephemeral-storage", "500Gi")
                .resource("pods", "110");
    }

    public Machine cpu(String quantity) {
        return resource("cpu", quantity);
    }

    public Machine memory(String quantity) {
        return resource("memory", quantity);
    }

    public Machine resource(String name, String quantity) {
        Quantity amount = new Quantity(quantity);
        node.editStatus()
                .addToCapacity(name, amount)
                .addToAllocatable(name, amount)
                .endStatus();
        return this;
    }

    public Machine label(String key, String value) {
        node.editMetadata().addToLabels(key, value).endMetadata();
        return this;
    }

    public Machine taint(String key, String value, String effect) {
        node.editSpec()
                .addToTaints(new TaintBuilder()
                        .withKey(key)
                        .withValue(value)
                        .withEffect(effect)
                        .build())
                .endSpec();
        return this;
    }

    public Node toNode() {
        return node.build();
    }
}
