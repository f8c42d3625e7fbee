package dev.federation.agent.reconcile.shared;

import dev.federation.agent.document.StandInSettings;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The resource types that the cluster serves, and which types and namespaces its owner allows. */
public final class ResourceCatalog {
    private final Map<String, ResourceType> byType = new HashMap<>();
    private final Map<String, ResourceType> byGroupKind = new HashMap<>();
    private final MemberFact fact;
    private final PodSecurityLevel podSecurity;
    private final StandInSettings standIns;

    public ResourceCatalog(AgentLimits limits, KubeApi.Discovery discovery) {
        for (ResourceType type : discovery.types()) {
            ObjectRef ref = new ObjectRef(type.apiVersion(), type.kind(), "");
            byType.put(ref.type(), type);
            byGroupKind.putIfAbsent(ref.groupKind(), type);
        }
        fact = new MemberFact(
                discovery.kubernetesVersion(),
                limits.allowedNamespaces(),
                limits.deniedNamespaces(),
                limits.allowedKinds(),
                byType.keySet(),
                limits.policy());
        podSecurity = limits.policy().podSecurity();
        standIns = limits.standIns();
    }

    public MemberFact fact() {
        return fact;
    }

    public List<ResourceType> allowedCompanionTypes() {
        return fact.allowedKinds().stream()
                .sorted()
                .flatMap(kind -> Stream.ofNullable(byGroupKind.get(kind)))
                .filter(type -> RunnableKind.of(new ObjectRef(type.apiVersion(), type.kind(), ""))
                        .isEmpty())
                .toList();
    }

    public PodSecurityLevel podSecurity() {
        return podSecurity;
    }

    public StandInSettings standIns() {
        return standIns;
    }

    /**
     * The type under which to create the object. Throws {@link RefusedException} if it is not served or not allowed.
     */
    public ResourceType admit(String namespace, ObjectRef ref) {
        admit(namespace);
        if (ref.otherNamespace() != null) {
            throw RefusedException.inThisCluster(
                    "NotAllowed", ref + ": this cluster's agent acts only in the workload's namespace, " + namespace);
        }
        if (!fact.allowedKinds().contains(ref.groupKind())) {
            throw RefusedException.inThisCluster(
                    "NotAllowed", ref + ": this cluster's agent does not allow the kind " + ref.groupKind());
        }
        ResourceType type = byType.get(ref.type());
        if (type == null) {
            throw RefusedException.inThisCluster(
                    "NotServed", ref + ": this cluster serves no namespaced " + ref.type());
        }
        return type;
    }

    public void admit(String namespace) {
        if (!fact.allowsNamespace(namespace)) {
            throw RefusedException.inThisCluster(
                    "NotAllowed", "this cluster's agent does not allow the namespace " + namespace);
        }
    }

    /**
     * Whether the agent has rights across namespaces. If it is limited to named namespaces, it has rights only there.
     */
    public boolean spansNamespaces() {
        return fact.allowedNamespaces().stream().anyMatch(name -> name.endsWith("*"));
    }

    public boolean allows(String namespace, ObjectRef ref) {
        return ref.otherNamespace() == null
                && fact.allowsNamespace(namespace)
                && fact.allowedKinds().contains(ref.groupKind());
    }

    /**
     * Falls back on any served version of the kind, because a cluster upgrade may have removed the object's own. Empty
     * for an object of another namespace: the agent never creates one, and must not remove its namesake in its place.
     */
    public Optional<ResourceType> find(ObjectRef ref) {
        if (ref.otherNamespace() != null) {
            return Optional.empty();
        }
        return Optional.ofNullable(byType.getOrDefault(ref.type(), byGroupKind.get(ref.groupKind())));
    }
}
