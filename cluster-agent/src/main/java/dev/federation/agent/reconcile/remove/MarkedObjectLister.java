package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.PodOrigin;
import dev.federation.agent.document.RetentionAnnotations;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers a survey: lists the objects that have this federation's marks, of any attempt. It blocks, and changes
 * nothing.
 */
public final class MarkedObjectLister {
    private static final int FORBIDDEN = 403;

    private final MemberCluster cluster;
    private final ResourceCatalog catalog;
    private final Map<String, MarkedObject> byUid = new LinkedHashMap<>();
    private final Set<String> unlistedKinds = new TreeSet<>();

    private MarkedObjectLister(MemberCluster cluster) {
        this.cluster = cluster;
        this.catalog = cluster.catalog().get();
    }

    public static AgentReply of(MemberCluster cluster, AgentRequest.Survey request) {
        return new MarkedObjectLister(cluster).survey(request);
    }

    /**
     * The object as a survey reports it. Empty for an object that has a controller or is terminating, for a stand-in,
     * which has its own deadline, for someone's copy of a pod, and for a runnable that its user asked to keep.
     */
    static Optional<MarkedObject> marked(MemberCluster cluster, ResourceType type, ObjectNode object) {
        ObservedMetadata found = ObservedMetadata.of(object);
        AttemptId attempt = found.attempt();
        boolean pod = type.equals(ResourceType.POD);
        if (attempt == null
                || !found.federation().equals(cluster.federationId())
                || !found.controllerUid().isEmpty()
                || found.terminating()
                || RetentionAnnotations.isReleased(object)
                || (pod ? !isOurRealPod(object) : found.digest().isEmpty())) {
            return Optional.empty();
        }
        ObjectRef ref = new ObjectRef(type.apiVersion(), type.kind(), found.name());
        return Optional.of(new MarkedObject(
                found.namespace(),
                ref,
                found.uid(),
                attempt,
                found.digest(),
                RetentionAnnotations.asksToBeKept(object)));
    }

    private static boolean isOurRealPod(ObjectNode pod) {
        return pod.at("/metadata/annotations").has(Marks.RUNNABLE)
                && !ObservedStandIn.isStandIn(pod)
                && !PodOrigin.isCopy(pod);
    }

    private AgentReply survey(AgentRequest.Survey request) {
        // The agent may list runnables in every namespace whatever its limits, so their lists are always complete.
        Stream.of(RunnableKind.values()).forEach(kind -> list(ResourceType.of(kind), ""));
        catalog.allowedCompanionTypes().forEach(this::listCompanions);
        request.named()
                .forEach((namespace, refs) -> refs.stream()
                        .filter(ref -> unlistedKinds.contains(ref.groupKind()) && catalog.allows(namespace, ref))
                        .forEach(ref -> read(namespace, ref)));
        if (byUid.size() > AgentReply.Surveyed.MAX_OBJECTS) {
            return new AgentReply.Unavailable("it has " + byUid.size()
                    + " of this federation's objects, and a survey takes " + AgentReply.Surveyed.MAX_OBJECTS);
        }
        return new AgentReply.Surveyed(List.copyOf(byUid.values()), List.copyOf(unlistedKinds));
    }

    private void listCompanions(ResourceType type) {
        for (String namespace :
                catalog.spansNamespaces() ? List.of("") : catalog.fact().allowedNamespaces()) {
            if (!permitted(() -> list(type, namespace))) {
                unlistedKinds.add(new ObjectRef(type.apiVersion(), type.kind(), "").groupKind());
            }
        }
    }

    private void list(ResourceType type, String namespace) {
        cluster.kubeApi()
                .list(new ListQuery(type, namespace, Map.of(Marks.FEDERATION, cluster.federationId()), Map.of()))
                .forEach(object -> add(type, object));
    }

    private void read(String namespace, ObjectRef ref) {
        catalog.find(ref)
                .ifPresent(type -> permitted(() ->
                        cluster.kubeApi().get(type, namespace, ref.name()).ifPresent(object -> add(type, object))));
    }

    private void add(ResourceType type, ObjectNode object) {
        marked(cluster, type, object).ifPresent(found -> byUid.put(found.uid(), found));
    }

    private static boolean permitted(Runnable read) {
        try {
            read.run();
            return true;
        } catch (KubeApiException e) {
            if (e.code() != FORBIDDEN) {
                throw e;
            }
            return false;
        }
    }
}
