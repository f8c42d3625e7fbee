package dev.federation.agent.reconcile.apply;

import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.model.policy.OwnerLimits;
import dev.federation.api.model.policy.RequestedPrivileges;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Refuses what the cluster's owner has not allowed. It checks the documents itself, and does not trust the server's
 * check.
 */
public final class OwnerPolicyEnforcer {
    private final ReconcilePass pass;
    private final ResourceCatalog catalog;

    public OwnerPolicyEnforcer(ReconcilePass pass) {
        this.pass = pass;
        this.catalog = pass.cluster().catalog().get();
    }

    /**
     * Call before anything of the revision is written. A revision that is already in the cluster passes, so that an
     * upgrade or a stricter setting does not disturb what runs.
     */
    void admit(Delegation delegation) {
        // The Namespace is checked by admitNewNamespace.
        List<Item> items = delegation.objects().stream()
                .filter(item -> !item.ref().isNamespace())
                .toList();
        Map<ObjectRef, RefusedException> refusals = refusals(items);
        if (refusals.isEmpty()) {
            return;
        }
        // A change to any object is refused too, since a ConfigMap may hold the script that a privileged pod runs.
        boolean inPlace = items.stream()
                .filter(item -> item.tenure() != Delegation.Tenure.HELD || refusals.containsKey(item.ref()))
                .allMatch(this::needsNoWrite);
        if (!inPlace) {
            throw refusals.values().iterator().next();
        }
    }

    /** Call before the object is put back. */
    public void admit(Item item) {
        RefusedException refusal = refusals(List.of(item)).get(item.ref());
        if (refusal != null) {
            throw refusal;
        }
    }

    /** Call before the namespace is created. Checks the bundle's Namespace object, if it has one. */
    void admitNewNamespace(Delegation delegation) {
        OwnerLimits limits = new OwnerLimits(catalog.fact(), null);
        for (Item item : delegation.objects()) {
            if (item.ref().isNamespace()) {
                ObjectRef ref = new ObjectRef("v1", NamespaceFact.KIND, pass.namespace());
                Optional<RefusedException> refusal = refusal(limits, ref, item);
                if (refusal.isPresent()) {
                    throw refusal.get();
                }
            }
        }
    }

    /** Reads the namespace, whose labels may allow more, only if the agent's own settings refuse an object. */
    private Map<ObjectRef, RefusedException> refusals(List<Item> items) {
        MemberFact member = catalog.fact();
        OwnerLimits bySettings = new OwnerLimits(member, null);
        List<Item> doubtful = items.stream()
                .filter(item -> refusal(bySettings, item.ref(), item).isPresent())
                .toList();
        Map<ObjectRef, RefusedException> refusals = new LinkedHashMap<>();
        if (!doubtful.isEmpty()) {
            OwnerLimits limits = new OwnerLimits(member, liveNamespace().orElse(null));
            doubtful.forEach(
                    item -> refusal(limits, item.ref(), item).ifPresent(refusal -> refusals.put(item.ref(), refusal)));
        }
        return refusals;
    }

    private static Optional<RefusedException> refusal(OwnerLimits limits, ObjectRef ref, Item item) {
        return limits.objection(ref, RequestedPrivileges.of(ref, item.document()))
                .map(objection -> RefusedException.inThisCluster("NotAllowed", ref + ": " + objection.message()));
    }

    private Optional<NamespaceFact> liveNamespace() {
        try {
            return pass.kubeApi()
                    .get(ResourceType.NAMESPACE, "", pass.namespace())
                    .flatMap(live ->
                            FactSource.NAMESPACES.project(live, pass.cluster().federationId()))
                    .map(NamespaceFact.class::cast);
        } catch (KubeApiException e) {
            throw RefusedException.ofCreate("Namespace " + pass.namespace(), Json.MAPPER.createObjectNode(), e);
        }
    }

    private boolean needsNoWrite(Item item) {
        boolean created =
                RunnableKind.of(item.ref()).filter(RunnableKind::runsOnce).isPresent()
                        && pass.memory().created.contains(item.digest());
        return created
                || pass.read(catalog.admit(pass.namespace(), item.ref()), item.ref())
                        .filter(live -> DocumentRenderer.isCurrent(item, live))
                        .isPresent();
    }
}
