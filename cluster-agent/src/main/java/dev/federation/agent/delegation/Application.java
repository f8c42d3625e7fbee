package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.document.InstallOrder;
import dev.federation.agent.document.Retention;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.agent.status.Standing;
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

/** Makes a revision's objects exist, in order, and stops at the first that the member refuses. */
final class Application {
    private static final Logger LOG = LoggerFactory.getLogger(Application.class);

    private final Pass pass;
    private final Site site;
    private final Delegation delegation;
    private final Documents documents;
    private final Catalog catalog;
    private final Set<ObjectRef> gated;
    private final Set<ObjectRef> kept;

    /** The gated ones are Pods to create behind the handover's scheduling gate. */
    Application(Pass pass, Delegation delegation, Set<ObjectRef> gated) {
        this.gated = gated;
        this.pass = pass;
        this.site = pass.site();
        this.delegation = delegation;
        this.documents = new Documents(site.federationId(), delegation);
        this.catalog = site.catalog().get();
        this.kept =
                RepairRules.repairableItems(delegation).stream().map(Item::ref).collect(Collectors.toSet());
    }

    /** Returns once all is applied, and throws {@link Refused} or {@link NotYet} otherwise. */
    void run() {
        List<Item> items = items();
        if (hasRunItsCourse(items)) {
            return;
        }
        inNamespace(() -> {
            List<Item> companions = items.stream()
                    .filter(item -> RunnableKind.of(item.ref()).isEmpty())
                    .toList();
            companions.forEach(this::requireUncontested);
            companions.forEach(this::applyCompanion);
            List<Item> runnables = items.stream().filter(this::isDueRunnable).toList();
            runnables.forEach(item -> checkBeforehand(item, runnables.size() == 1));
            runnables.forEach(this::applyRunnable);
        });
    }

    /** Finds what would stop the runnables, as far as can be told without companions. It creates only the namespace. */
    void rehearse() {
        inNamespace(() -> items().stream().filter(this::isDueRunnable).forEach(item -> {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            MissingReferenceCheck.require(pass, delegation, item, kind);
            pass.read(type(item), item.ref()).ifPresent(live -> requireOwn(item, live));
            if (kind != RunnableKind.POD) {
                dryRunController(item);
            }
            dryRunPod(item, kind, documents.podWithoutCompanions(item, kind));
        }));
    }

    private List<Item> items() {
        return InstallOrder.of(delegation);
    }

    private void inNamespace(Runnable steps) {
        catalog.admit(pass.namespace());
        items().forEach(this::type);
        try {
            new OwnerAdmission(pass).admit(delegation);
            ensureNamespace();
            steps.run();
        } catch (NotYet | Refused e) {
            site.namespaces().remove(pass.namespace());
            throw e;
        } catch (JacksonException | UnsupportedOperationException e) {
            throw Refused.everywhere("an object's metadata, pod template or affinity does not have Kubernetes' shape");
        }
    }

    /** Pods and Jobs that were all created need nothing more, so what someone has cleared away since stays away. */
    private boolean hasRunItsCourse(List<Item> items) {
        return items.stream().allMatch(item -> item.tenure() == Delegation.Tenure.HELD && !isDueRunnable(item))
                && items.stream().anyMatch(item -> RunnableKind.of(item.ref()).isPresent());
    }

    private ResourceType type(Item item) {
        return catalog.admit(pass.namespace(), item.ref());
    }

    /** Its default service account is awaited by retrying, when a pod is refused for the lack of it. */
    private void ensureNamespace() {
        String name = pass.namespace();
        if (site.namespaces().contains(name)) {
            return;
        }
        ObjectNode document = documents.namespace(catalog.podSecurity());
        ObjectNode live;
        try {
            live = site.member().get(ResourceType.NAMESPACE, "", name).orElseGet(() -> createNamespace(document));
        } catch (MemberException e) {
            throw Refused.ofCreate("Namespace " + name, document, e);
        }
        new BaselineLabel(pass, catalog).addIfDue(live);
        site.namespaces().add(name);
    }

    /** Another workload may be making it at the same moment. */
    private ObjectNode createNamespace(ObjectNode document) {
        new OwnerAdmission(pass).admitNewNamespace(delegation);
        pass.proceed();
        try {
            return site.member().create(ResourceType.NAMESPACE, "", document);
        } catch (MemberException e) {
            if (!e.conflict()) {
                throw e;
            }
            return site.member()
                    .get(ResourceType.NAMESPACE, "", pass.namespace())
                    .orElseThrow(() -> e);
        }
    }

    /** Before anything is written, so that a revision which conflicts with another workload changes nothing. */
    private void requireUncontested(Item item) {
        if (item.tenure() == Delegation.Tenure.HELD || !isContested(item, "")) {
            return;
        }
        Optional<String> digest =
                pass.read(type(item), item.ref()).map(live -> Metadata.of(live).digest());
        if (digest.map(live -> !live.equals(item.digest()) && isContested(item, live))
                .orElseGet(() -> Order.changes(item))) {
            throw shared(item.ref());
        }
    }

    private boolean isContested(Item item, String liveDigest) {
        return site.companions().isContested(pass.attempt(), pass.namespace(), item, liveDigest);
    }

    private void applyCompanion(Item item) {
        ObjectRef ref = item.ref();
        site.companions().requireSettled(pass.namespace(), ref);
        ObjectNode live = pass.read(type(item), ref).orElseGet(() -> create(item, false));
        Metadata found = Metadata.of(live);
        if (kept.contains(ref)
                ? !pass.recognises(item, live)
                : !found.federation().equals(site.federationId())) {
            throw foreign(ref);
        }
        if (site.companions().isDoomed(pass.namespace(), ref, found.uid())) {
            // The deletion names this UID, so it cannot hit the one that is created next.
            pass.proceed();
            site.delete(type(item), found);
            throw stillDeleting(ref);
        }
        if (found.terminating()) {
            throw stillDeleting(ref);
        }
        pass.history().found(ref, found.uid());
        if (found.digest().equals(item.digest()) || isLeftToRepair(item, found)) {
            pass.history().written.put(ref.id(), item);
            return;
        }
        boolean changed = site.companions()
                .changeIfAgreed(
                        pass.attempt(), pass.namespace(), item, found.digest(), () -> updateCompanion(item, live));
        if (!changed && item.tenure() != Delegation.Tenure.HELD) {
            throw shared(ref);
        }
    }

    /** Little of a claim can be changed, and the data in one that was kept matters more than its terms. */
    private void updateCompanion(Item item, ObjectNode live) {
        try {
            update(item, live);
        } catch (Refused e) {
            if (!Documents.isClaim(item.ref()) || pass.owns(Metadata.of(live))) {
                throw e;
            }
            LOG.info("Reusing a kept claim in {} as it is: {}", pass.namespace(), e.getMessage());
        }
    }

    private boolean isDueRunnable(Item item) {
        return RunnableKind.of(item.ref())
                .filter(kind -> !(kind.runsOnce() && pass.history().created.contains(item.digest())))
                .isPresent();
    }

    /**
     * Finds what would stop a runnable's pods, once the companions are in place and before anything can start. Every
     * such check belongs here.
     */
    private void checkBeforehand(Item item, boolean alone) {
        RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
        if (item.tenure() == Delegation.Tenure.NEW) {
            MissingReferenceCheck.require(pass, delegation, item, kind);
        }
        if (kind == RunnableKind.POD && alone && item.tenure() == Delegation.Tenure.NEW) {
            return; // Creating it is the same check.
        }
        Optional<ObjectNode> live = pass.read(type(item), item.ref());
        if (live.isPresent()) {
            Metadata found = Metadata.of(live.get());
            requireOwn(item, live.get());
            if (!kind.runsOnce() || found.digest().equals(item.digest())) {
                return; // An update's pod could be refused for quota although the rollout would succeed.
            }
        }
        boolean bare = kind == RunnableKind.POD;
        // Nothing may start, and no finished run be deleted, for a bundle of which a part is then refused.
        if (!bare && (!alone || live.isPresent())) {
            dryRunController(item);
        }
        dryRunPod(item, kind, bare ? documents.forCreate(item) : documents.samplePod(item, kind));
    }

    private void dryRunPod(Item item, RunnableKind kind, ObjectNode pod) {
        try {
            site.member().dryRun(ResourceType.POD, pass.namespace(), pod);
        } catch (MemberException e) {
            boolean needsNoRoomNow = kind != RunnableKind.DAEMON_SET && Standing.askedPods(kind, item.document()) == 0;
            if (!e.conflict() && !(needsNoRoomNow && e.getMessage().contains("exceeded quota"))) {
                throw Refused.ofCreate((kind == RunnableKind.POD ? "" : "a pod of ") + item.ref(), pod, e);
            }
        }
    }

    /** The name is checked last, so a clash with the Job that this one replaces means that all else passed. */
    private void dryRunController(Item item) {
        ObjectNode document = documents.forCreate(item);
        try {
            site.member().dryRun(type(item), pass.namespace(), document);
        } catch (MemberException e) {
            if (!e.conflict()) {
                throw Refused.ofCreate(item.ref().toString(), document, e);
            }
        }
    }

    private void applyRunnable(Item item) {
        ObjectRef ref = item.ref();
        boolean runsOnce = RunnableKind.of(ref).orElseThrow().runsOnce();
        // What may be there is looked for first. Anything else is just created, which for a lone Pod is the only call.
        boolean mayExist = pass.history().inDoubt.containsKey(ref)
                || delegation.revision() > 1
                || Order.changes(item)
                || wasThere(item)
                || pass.history().created.contains(item.digest());
        ObjectNode live = (mayExist ? pass.read(type(item), ref) : Optional.<ObjectNode>empty())
                .orElseGet(() -> create(item, runsOnce));
        Metadata found = Metadata.of(live);
        requireOwn(item, live);
        boolean released = Retention.isReleased(live);
        if (!runsOnce && !released) {
            pass.history().found(ref, found.uid());
        }
        boolean current = Documents.isCurrent(item, live);
        if (runsOnce && !current) {
            if (released && !hasEnded(live)) {
                throw new NotYet("an earlier " + ref + " was kept, and has not ended");
            }
            if (!found.terminating()) {
                pass.requireNoCreateOvertaken(ref);
            }
            pass.proceed();
            site.delete(type(item), found);
            if (!Documents.isCurrent(item, create(item, true))) {
                throw stillDeleting(ref);
            }
        } else if (!runsOnce && found.terminating()) {
            throw stillDeleting(ref);
        } else if (!current && !isLeftToRepair(item, found)) {
            update(item, live);
            pass.history().found(ref, found.uid());
            if (item.tenure() == Delegation.Tenure.HELD) {
                pass.note(ref, RepairRules.PUT_BACK, RepairRules.REPLACED);
            }
        } else if (!runsOnce) {
            pass.history().written.put(ref.id(), item);
            if (mayExist) {
                // After a restart, the first report must not say that no autoscaler decides.
                new Autoscaling(pass, delegation).decides(ref, live);
            }
        }
        pass.history().created.add(item.digest());
    }

    private static boolean hasEnded(ObjectNode podOrJob) {
        return SeenController.isFinishedJob(podOrJob.path("status"))
                || Set.of("Succeeded", "Failed")
                        .contains(podOrJob.at("/status/phase").stringValue(""));
    }

    private ObjectNode create(Item item, boolean runsOnce) {
        if (runsOnce && pass.history().created.contains(item.digest())) {
            throw new NotYet("the watch has just shown " + item.ref());
        }
        ObjectNode document = gated.contains(item.ref()) ? documents.behindGate(item) : documents.forCreate(item);
        return wasThere(item)
                ? pass.recreate(type(item), item, document)
                : pass.createOrGet(type(item), item.ref(), document);
    }

    /** Whether it is a service's object that the attempt has had. */
    private boolean wasThere(Item item) {
        return kept.contains(item.ref())
                && (item.tenure() == Delegation.Tenure.HELD
                        || pass.history().uids.containsKey(item.ref()));
    }

    /** It has only lost its digest, and an update could not tell what a webhook has rewritten from an edit. */
    private boolean isLeftToRepair(Item item, Metadata found) {
        return kept.contains(item.ref())
                && item.tenure() == Delegation.Tenure.HELD
                && found.digest().isEmpty();
    }

    private void update(Item item, ObjectNode live) {
        try {
            new ObjectUpdate(pass, delegation).run(item, type(item), live);
        } catch (MemberException e) {
            throw Refused.ofUpdate(item.ref().toString(), item.document(), e);
        }
        if (kept.contains(item.ref())) {
            pass.confirm(item);
        }
    }

    private void requireOwn(Item item, ObjectNode live) {
        ObjectRef ref = item.ref();
        Metadata found = Metadata.of(live);
        if (kept.contains(ref) ? pass.recognises(item, live) : pass.owns(found)) {
            return;
        }
        if (!found.federation().equals(site.federationId())) {
            throw foreign(ref);
        }
        if (Retention.isReleased(live)) {
            return;
        }
        if (found.terminating() || (found.attempt() != null && site.leaving().contains(found.attempt()))) {
            throw stillDeleting(ref);
        }
        throw Refused.here("Conflict", ref + " belongs to another workload, or to another attempt of this one");
    }

    private static Refused foreign(ObjectRef ref) {
        return Refused.here("Conflict", ref + " exists already, and this federation did not create it");
    }

    private static Refused shared(ObjectRef ref) {
        return Refused.here("Conflict", ref + " is used by another workload, with other content");
    }

    private static NotYet stillDeleting(ObjectRef ref) {
        return new NotYet("an earlier " + ref + " is still being deleted");
    }
}
