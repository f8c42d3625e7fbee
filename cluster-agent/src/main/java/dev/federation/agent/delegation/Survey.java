package dev.federation.agent.delegation;

import dev.federation.agent.document.Retention;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.PodOrigin;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Reads the federation's objects in the cluster, whoever's they are. It blocks, and changes nothing. */
final class Survey {
    private static final int FORBIDDEN = 403;

    private final Site site;
    private final Catalog catalog;
    private final Map<String, MarkedObject> byUid = new LinkedHashMap<>();
    private final Set<String> unchecked = new TreeSet<>();

    private Survey(Site site) {
        this.site = site;
        this.catalog = site.catalog().get();
    }

    static Reply of(Site site, Request.Survey request) {
        return new Survey(site).take(request);
    }

    /**
     * Empty for what a controller owns, for a stand-in, which releases itself, for what is going already, for someone's
     * copy of a pod, and for a runnable that its workload has left in the cluster at its user's wish.
     */
    static Optional<MarkedObject> marked(Site site, ResourceType type, ObjectNode object) {
        Metadata found = Metadata.of(object);
        AttemptId attempt = found.attempt();
        boolean pod = type.equals(ResourceType.POD);
        if (attempt == null
                || !found.federation().equals(site.federationId())
                || !found.controllerUid().isEmpty()
                || found.terminating()
                || Retention.isReleased(object)
                || (pod ? !isOurRealPod(object) : found.digest().isEmpty())) {
            return Optional.empty();
        }
        ObjectRef ref = new ObjectRef(type.apiVersion(), type.kind(), found.name());
        return Optional.of(new MarkedObject(
                found.namespace(), ref, found.uid(), attempt, found.digest(), Retention.asksToBeKept(object)));
    }

    private static boolean isOurRealPod(ObjectNode pod) {
        return pod.at("/metadata/annotations").has(Marks.RUNNABLE) && !SeenStandIn.isOne(pod) && !PodOrigin.isCopy(pod);
    }

    private Reply take(Request.Survey request) {
        // Runnables are watched in every namespace whatever the limits say, so their absence is a fact.
        Stream.of(RunnableKind.values()).forEach(kind -> list(ResourceType.of(kind), ""));
        catalog.allowedCompanionTypes().forEach(this::listCompanions);
        request.named()
                .forEach((namespace, refs) -> refs.stream()
                        .filter(ref -> unchecked.contains(ref.groupKind()) && catalog.allows(namespace, ref))
                        .forEach(ref -> read(namespace, ref)));
        if (byUid.size() > Reply.Surveyed.MAX_OBJECTS) {
            return new Reply.Unavailable("it has " + byUid.size() + " of this federation's objects, and a survey takes "
                    + Reply.Surveyed.MAX_OBJECTS);
        }
        return new Reply.Surveyed(List.copyOf(byUid.values()), List.copyOf(unchecked));
    }

    private void listCompanions(ResourceType type) {
        for (String namespace :
                catalog.spansNamespaces() ? List.of("") : catalog.fact().allowedNamespaces()) {
            if (!permitted(() -> list(type, namespace))) {
                unchecked.add(new ObjectRef(type.apiVersion(), type.kind(), "").groupKind());
            }
        }
    }

    private void list(ResourceType type, String namespace) {
        site.member()
                .list(new Query(type, namespace, Map.of(Marks.FEDERATION, site.federationId()), Map.of()))
                .forEach(object -> add(type, object));
    }

    private void read(String namespace, ObjectRef ref) {
        catalog.find(ref)
                .ifPresent(type -> permitted(
                        () -> site.member().get(type, namespace, ref.name()).ifPresent(object -> add(type, object))));
    }

    private void add(ResourceType type, ObjectNode object) {
        marked(site, type, object).ifPresent(found -> byUid.put(found.uid(), found));
    }

    private static boolean permitted(Runnable read) {
        try {
            read.run();
            return true;
        } catch (MemberException e) {
            if (e.code() != FORBIDDEN) {
                throw e;
            }
            return false;
        }
    }
}
