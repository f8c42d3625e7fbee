package dev.federation.agent.reconcile.apply;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.document.InstallOrder;
import dev.federation.agent.document.RetentionAnnotations;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RepairRules;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Creates or updates a revision's objects, in order, and stops at the first that the cluster refuses. */
public final class BundleApplier {
    private static final Logger LOG = LoggerFactory.getLogger(BundleApplier.class);

    private final ReconcilePass pass;
    private final MemberCluster cluster;
    private final Delegation delegation;
    private final DocumentRenderer renderer;
    private final ResourceCatalog catalog;
    private final Set<ObjectRef> gated;
    private final Set<ObjectRef> repairable;

    /** {@code gated} are the Pods to create with the handover's scheduling gate. */
    public BundleApplier(ReconcilePass pass, Delegation delegation, Set<ObjectRef> gated) {
        this.gated = gated;
        this.pass = pass;
        this.cluster = pass.cluster();
        this.delegation = delegation;
        this.renderer = new DocumentRenderer(cluster.federationId(), delegation);
        this.catalog = cluster.catalog().get();
        this.repairable =
                RepairRules.repairableItems(delegation).stream().map(Item::ref).collect(Collectors.toSet());
    }

    /** Returns once all is applied. Otherwise throws {@link RefusedException} or {@link RetryLaterException}. */
    public void run() {
        List<Item> items = items();
        if (isFullyCreatedBatch(items)) {
            return;
        }
        inNamespace(() -> {
            List<Item> companions = items.stream()
                    .filter(item -> RunnableKind.of(item.ref()).isEmpty())
                    .toList();
            companions.forEach(this::requireUncontested);
            companions.forEach(this::applyCompanion);
            List<Item> runnables = items.stream().filter(this::isDueRunnable).toList();
            runnables.forEach(item -> preflight(item, runnables.size() == 1));
            runnables.forEach(this::applyRunnable);
        });
    }

    /**
     * Checks that the cluster would accept the runnables, as far as it can without companions. Creates only the
     * namespace.
     */
    public void dryRun() {
        inNamespace(() -> items().stream().filter(this::isDueRunnable).forEach(item -> {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            MissingReferenceCheck.require(pass, delegation, item, kind);
            pass.read(type(item), item.ref()).ifPresent(live -> requireOwn(item, live));
            if (kind != RunnableKind.POD) {
                dryRunController(item);
            }
            dryRunPod(item, kind, renderer.podWithoutCompanions(item, kind));
        }));
    }

    private List<Item> items() {
        return InstallOrder.of(delegation);
    }

    private void inNamespace(Runnable steps) {
        catalog.admit(pass.namespace());
        items().forEach(this::type);
        try {
            new OwnerPolicyEnforcer(pass).admit(delegation);
            ensureNamespace();
            steps.run();
        } catch (RetryLaterException | RefusedException e) {
            cluster.namespaces().remove(pass.namespace());
            throw e;
        } catch (JacksonException | UnsupportedOperationException e) {
            throw RefusedException.everywhere(
                    "an object's metadata, pod template or affinity does not have Kubernetes' shape");
        }
    }

    /**
     * Once all Pods and Jobs of a batch bundle were created, nothing is applied again: what someone deleted stays gone.
     */
    private boolean isFullyCreatedBatch(List<Item> items) {
        return items.stream().allMatch(item -> item.tenure() == Delegation.Tenure.HELD && !isDueRunnable(item))
                && items.stream().anyMatch(item -> RunnableKind.of(item.ref()).isPresent());
    }

    private ResourceType type(Item item) {
        return catalog.admit(pass.namespace(), item.ref());
    }

    /** Does not wait for the default ServiceAccount. A pod that is refused for the lack of it is retried. */
    private void ensureNamespace() {
        String name = pass.namespace();
        if (cluster.namespaces().contains(name)) {
            return;
        }
        ObjectNode document = renderer.namespace(catalog.podSecurity());
        ObjectNode live;
        try {
            live = cluster.kubeApi().get(ResourceType.NAMESPACE, "", name).orElseGet(() -> createNamespace(document));
        } catch (KubeApiException e) {
            throw RefusedException.ofCreate("Namespace " + name, document, e);
        }
        new PodSecurityLabeler(pass, catalog).addIfDue(live);
        cluster.namespaces().add(name);
    }

    /** Accepts a conflict, because another workload may be creating the namespace at the same moment. */
    private ObjectNode createNamespace(ObjectNode document) {
        new OwnerPolicyEnforcer(pass).admitNewNamespace(delegation);
        pass.requireCurrentOrder();
        try {
            return cluster.kubeApi().create(ResourceType.NAMESPACE, "", document);
        } catch (KubeApiException e) {
            if (!e.conflict()) {
                throw e;
            }
            return cluster.kubeApi()
                    .get(ResourceType.NAMESPACE, "", pass.namespace())
                    .orElseThrow(() -> e);
        }
    }

    /** Runs before any write, so that a revision which conflicts with another workload changes nothing. */
    private void requireUncontested(Item item) {
        if (item.tenure() == Delegation.Tenure.HELD || !isContested(item, "")) {
            return;
        }
        Optional<String> digest = pass.read(type(item), item.ref())
                .map(live -> ObservedMetadata.of(live).digest());
        if (digest.map(live -> !live.equals(item.digest()) && isContested(item, live))
                .orElseGet(() ->
                        AttemptOrder.isChanged(item) && cluster.companions().hasRival(pass, item))) {
            throw usedByOthers(item.ref());
        }
    }

    private boolean isContested(Item item, String liveDigest) {
        return cluster.companions().isContested(pass.attempt(), pass.namespace(), item, liveDigest);
    }

    private void applyCompanion(Item item) {
        ObjectRef ref = item.ref();
        cluster.companions().requireNotChanging(pass.namespace(), ref);
        ObjectNode live = pass.read(type(item), ref).orElseGet(() -> create(item, false));
        ObservedMetadata found = ObservedMetadata.of(live);
        if (repairable.contains(ref)
                ? !pass.recognises(item, live)
                : !found.federation().equals(cluster.federationId())) {
            throw notCreatedByUs(ref);
        }
        if (cluster.companions().isDeletePending(pass.namespace(), ref, found.uid())) {
            // An earlier delete may still arrive. It names this UID, so it cannot hit the object that is created next.
            pass.requireCurrentOrder();
            cluster.delete(type(item), found);
            throw stillDeleting(ref);
        }
        if (found.terminating()) {
            throw stillDeleting(ref);
        }
        pass.memory().recordUid(ref, found.uid());
        if (found.digest().equals(item.digest()) || isLeftToRepair(item, found)) {
            pass.memory().written.put(ref.id(), item);
            return;
        }
        boolean changed = cluster.companions()
                .changeIfUncontested(
                        pass.attempt(), pass.namespace(), item, found.digest(), () -> updateCompanion(item, live));
        if (!changed && item.tenure() != Delegation.Tenure.HELD) {
            throw usedByOthers(ref);
        }
    }

    /** A kept PVC that cannot be updated is reused as it is: its data matters more than its spec. */
    private void updateCompanion(Item item, ObjectNode live) {
        try {
            update(item, live);
        } catch (RefusedException e) {
            if (!DocumentRenderer.isClaim(item.ref()) || pass.owns(ObservedMetadata.of(live))) {
                throw e;
            }
            LOG.info("Reusing a kept claim in {} as it is: {}", pass.namespace(), e.getMessage());
        }
    }

    private boolean isDueRunnable(Item item) {
        return RunnableKind.of(item.ref())
                .filter(kind -> !(kind.runsOnce() && pass.memory().created.contains(item.digest())))
                .isPresent();
    }

    /**
     * Checks that a runnable's pods would be accepted, once the companions exist and before any pod can start. Every
     * such check belongs here.
     */
    private void preflight(Item item, boolean alone) {
        RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
        if (item.tenure() == Delegation.Tenure.NEW) {
            MissingReferenceCheck.require(pass, delegation, item, kind);
        }
        if (kind == RunnableKind.POD && alone && item.tenure() == Delegation.Tenure.NEW) {
            return; // The create itself makes the same checks as a dry run.
        }
        Optional<ObjectNode> live = pass.read(type(item), item.ref());
        if (live.isPresent()) {
            ObservedMetadata found = ObservedMetadata.of(live.get());
            requireOwn(item, live.get());
            if (!kind.runsOnce() || found.digest().equals(item.digest())) {
                return; // No dry run for an update: the pod could exceed a quota although the rollout would succeed.
            }
        }
        boolean bare = kind == RunnableKind.POD;
        // Check first, so that a bundle which is partly refused starts nothing and deletes no finished Job.
        if (!bare && (!alone || live.isPresent())) {
            dryRunController(item);
        }
        dryRunPod(item, kind, bare ? renderer.forCreate(item) : renderer.samplePod(item, kind));
    }

    private void dryRunPod(Item item, RunnableKind kind, ObjectNode pod) {
        try {
            cluster.kubeApi().dryRun(ResourceType.POD, pass.namespace(), pod);
        } catch (KubeApiException e) {
            boolean needsNoRoomNow =
                    kind != RunnableKind.DAEMON_SET && RunnableProgress.initialPods(kind, item.document()) == 0;
            if (!e.conflict() && !(needsNoRoomNow && e.getMessage().contains("exceeded quota"))) {
                throw RefusedException.ofCreate((kind == RunnableKind.POD ? "" : "a pod of ") + item.ref(), pod, e);
            }
        }
    }

    /**
     * The API server checks the name last, so a conflict with the Job that this one replaces means that all else
     * passed.
     */
    private void dryRunController(Item item) {
        ObjectNode document = renderer.forCreate(item);
        try {
            cluster.kubeApi().dryRun(type(item), pass.namespace(), document);
        } catch (KubeApiException e) {
            if (!e.conflict()) {
                throw RefusedException.ofCreate(item.ref().toString(), document, e);
            }
        }
    }

    private void applyRunnable(Item item) {
        ObjectRef ref = item.ref();
        boolean runsOnce = RunnableKind.of(ref).orElseThrow().runsOnce();
        // Read first only if the object may exist. Otherwise just create it, so that a lone Pod costs one call.
        boolean mayExist = pass.memory().unansweredCreates.containsKey(ref)
                || delegation.revision() > 1
                || AttemptOrder.isChanged(item)
                || existedBefore(item)
                || pass.memory().created.contains(item.digest());
        ObjectNode live = (mayExist ? pass.read(type(item), ref) : Optional.<ObjectNode>empty())
                .orElseGet(() -> create(item, runsOnce));
        ObservedMetadata found = ObservedMetadata.of(live);
        requireOwn(item, live);
        boolean released = RetentionAnnotations.isReleased(live);
        if (!runsOnce && !released) {
            pass.memory().recordUid(ref, found.uid());
        }
        boolean current = DocumentRenderer.isCurrent(item, live);
        if (runsOnce && !current) {
            if (released && !hasEnded(live)) {
                throw new RetryLaterException("an earlier " + ref + " was kept, and has not ended");
            }
            if (!found.terminating()) {
                pass.requireNoDuplicateCreate(ref);
            }
            pass.requireCurrentOrder();
            cluster.delete(type(item), found);
            if (!DocumentRenderer.isCurrent(item, create(item, true))) {
                throw stillDeleting(ref);
            }
        } else if (!runsOnce && found.terminating()) {
            throw stillDeleting(ref);
        } else if (!current && !isLeftToRepair(item, found)) {
            update(item, live);
            pass.memory().recordUid(ref, found.uid());
            if (item.tenure() == Delegation.Tenure.HELD) {
                pass.addEvent(ref, RepairRules.PUT_BACK, RepairRules.REPLACED);
            }
        } else if (!runsOnce) {
            pass.memory().written.put(ref.id(), item);
            if (mayExist) {
                // Detect an autoscaler now, so that the first report after a restart does not say that there is none.
                new AutoscalerDetector(pass, delegation).isAutoscaled(ref, live);
            }
        }
        pass.memory().created.add(item.digest());
    }

    private static boolean hasEnded(ObjectNode podOrJob) {
        return ObservedController.isFinishedJob(podOrJob.path("status"))
                || Set.of("Succeeded", "Failed")
                        .contains(podOrJob.at("/status/phase").stringValue(""));
    }

    private ObjectNode create(Item item, boolean runsOnce) {
        if (runsOnce && pass.memory().created.contains(item.digest())) {
            throw new RetryLaterException("the watch has just shown " + item.ref());
        }
        ObjectNode document = gated.contains(item.ref()) ? renderer.withSchedulingGate(item) : renderer.forCreate(item);
        return existedBefore(item)
                ? pass.recreate(type(item), item, document)
                : pass.createOrGet(type(item), item.ref(), document);
    }

    /** Whether the item is an object that is put back if deleted, and this attempt has had it in the cluster. */
    private boolean existedBefore(Item item) {
        return repairable.contains(item.ref())
                && (item.tenure() == Delegation.Tenure.HELD
                        || pass.memory().uids.containsKey(item.ref()));
    }

    /**
     * An object that only lost its digest is left to a repair. An update could not tell a webhook's changes from edits.
     */
    private boolean isLeftToRepair(Item item, ObservedMetadata found) {
        return repairable.contains(item.ref())
                && item.tenure() == Delegation.Tenure.HELD
                && found.digest().isEmpty();
    }

    private void update(Item item, ObjectNode live) {
        try {
            new ObjectUpdater(pass, delegation).run(item, type(item), live);
        } catch (KubeApiException e) {
            throw RefusedException.ofUpdate(item.ref().toString(), item.document(), e);
        }
        if (repairable.contains(item.ref())) {
            pass.markCurrent(item);
        }
    }

    private void requireOwn(Item item, ObjectNode live) {
        ObjectRef ref = item.ref();
        ObservedMetadata found = ObservedMetadata.of(live);
        if (repairable.contains(ref) ? pass.recognises(item, live) : pass.owns(found)) {
            return;
        }
        if (!found.federation().equals(cluster.federationId())) {
            throw notCreatedByUs(ref);
        }
        if (RetentionAnnotations.isReleased(live)) {
            return;
        }
        if (found.terminating()
                || (found.attempt() != null && cluster.endingAttempts().contains(found.attempt()))) {
            throw stillDeleting(ref);
        }
        throw RefusedException.inThisCluster(
                "Conflict", ref + " belongs to another workload, or to another attempt of this one");
    }

    private static RefusedException notCreatedByUs(ObjectRef ref) {
        return RefusedException.inThisCluster(
                "Conflict", ref + " exists already, and this federation did not create it");
    }

    private static RefusedException usedByOthers(ObjectRef ref) {
        return RefusedException.inThisCluster("Conflict", ref + " is used by another workload, with other content");
    }

    private static RetryLaterException stillDeleting(ObjectRef ref) {
        return new RetryLaterException("an earlier " + ref + " is still being deleted");
    }
}
