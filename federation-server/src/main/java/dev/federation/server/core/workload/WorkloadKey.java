package dev.federation.server.core.workload;

/** A workload's name. It can be used again after deletion, by a workload with another id. */
public record WorkloadKey(String namespace, String name) {
    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
