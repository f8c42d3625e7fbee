package dev.federation.agent;

/** The ConfigMap in which the agent keeps its {@link LastCommitStore}. */
public record StateConfigMap(String namespace, String name) {
    /** For an agent outside a pod. Every cluster has this namespace, and by default no workload may use it. */
    public static final StateConfigMap DEFAULT = new StateConfigMap("kube-system", "federation-agent-state");
}
