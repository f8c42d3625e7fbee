package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.document.Retention;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Deletes named objects that carry our marks, and nothing else. */
final class Removal {
    private final Pass pass;
    private final Site site;
    private final RemovalReason reason;
    private final List<ObjectRef> runnables;
    private final List<ObjectRef> companions;

    Removal(Pass pass, List<ObjectRef> objects, RemovalReason reason) {
        this.pass = pass;
        this.site = pass.site();
        this.reason = reason;
        this.runnables =
                objects.stream().filter(ref -> RunnableKind.of(ref).isPresent()).toList();
        this.companions =
                objects.stream().filter(ref -> RunnableKind.of(ref).isEmpty()).toList();
    }

    /**
     * Carries out a {@code Withdraw} or {@code Remove}.
     *
     * @param started whether all was applied, with no pod waiting to be bound
     * @param raced whether the attempt may have stand-ins
     */
    static Ending carryOut(Pass pass, Order order, boolean started, boolean raced) {
        Ending ending = Ending.REMOVED;
        if (order.verb() == Order.Verb.WITHDRAW) {
            ending = new Withdrawal(pass, order.delegation()).run(started);
        } else {
            new Removal(pass, order.delegation().dropped(), order.reason()).removeAll();
        }
        // Last, so that the room that they free binds no pod that was to be withdrawn.
        if (raced) {
            removeStandIns(pass);
        }
        return ending;
    }

    /** Returns once the objects and their pods are gone. */
    void removeAll() {
        removeObjects(companion -> {});
        new RemainingPods(pass, runnables, !reason.isFinal()).requireGone();
    }

    /**
     * Returns once the runnables are gone and the companions are deleted, or left to their other users.
     *
     * @param requireUnused throws {@link NotYet} for a companion that has to wait
     */
    void removeObjects(Consumer<ObjectRef> requireUnused) {
        List<ObjectRef> deleted = new ArrayList<>();
        NotYet.tryEach(runnables, ref -> {
            if (removeRunnable(ref)) {
                deleted.add(ref);
            }
        });
        NotYet.tryEach(companions, ref -> {
            requireUnused.accept(ref);
            removeCompanion(ref);
        });
        NotYet.tryEach(
                deleted,
                ref -> find(ref).filter(this::isOwn).ifPresent(live -> {
                    throw new NotYet(RemainingPods.stillThere(ref.toString(), live));
                }));
    }

    /** Returns once the attempt has none. */
    static void removeStandIns(Pass pass) {
        List<SeenStandIn> standIns = pass.standIns();
        for (SeenStandIn standIn : standIns) {
            pass.proceed();
            pass.site().delete(ResourceType.POD, standIn.metadata());
        }
        if (!standIns.isEmpty() && !pass.standIns().isEmpty()) {
            throw new NotYet("stand-ins are still being deleted");
        }
    }

    /** Returns whether it was deleted, and so may still be there for a while. */
    private boolean removeRunnable(ObjectRef ref) {
        ObjectNode live = find(ref).filter(this::isOwn).orElse(null);
        pass.requireNoCreateOvertaken(ref);
        if (live == null) {
            pass.requireNoCreateUnderWay(ref);
            return false;
        }
        RunnableKind kind = RunnableKind.of(ref).orElseThrow();
        Metadata found = Metadata.of(live);
        if (!found.terminating() && staysBehind(live)) {
            release(ref, kind, live);
            return false;
        }
        if (!found.terminating() && kind == RunnableKind.CRON_JOB) {
            new CronJobRemoval(pass).prepareDeletion(live, reason.letsRunsEnd());
        }
        pass.proceed();
        if (!found.terminating() && kind == RunnableKind.STATEFUL_SET && reason != RemovalReason.DELETED) {
            StatefulSetClaims.deleteKeepingClaims(pass, live);
        } else {
            site.delete(ResourceType.of(kind), found);
        }
        return true;
    }

    /**
     * Helm's resource policy is about deletion. Work that is stopped or moved must not go on running here. A withdrawal
     * only gives back what its attempt found.
     */
    private boolean staysBehind(ObjectNode live) {
        return Retention.isReleased(live)
                || (reason.isFinal() && Retention.asksToBeKept(live))
                || (reason == RemovalReason.WITHDRAWN && Retention.wasKept(live));
    }

    private void release(ObjectRef ref, RunnableKind kind, ObjectNode live) {
        ObjectNode released = Retention.isReleased(live)
                ? live
                : pass.patch(ResourceType.of(kind), ref, Retention.release(live, pass.attempt()));
        if (kind == RunnableKind.POD) {
            site.release(Metadata.of(released));
        }
    }

    private void removeCompanion(ObjectRef ref) {
        site.companions().leave(pass, ref);
        if (!Documents.isClaim(ref) && !ref.isNamespace()) {
            site.companions().changeIfAlone(pass.attempt(), pass.namespace(), ref, () -> {
                deleteCompanion(ref);
                site.companions().deleted(pass.namespace(), ref);
            });
        }
    }

    private void deleteCompanion(ObjectRef ref) {
        ObjectNode live = find(ref)
                .filter(object -> Metadata.of(object).federation().equals(site.federationId()))
                .orElse(null);
        pass.requireNoCreateOvertaken(ref);
        if (live == null) {
            pass.requireNoCreateUnderWay(ref);
            return;
        }
        Metadata found = Metadata.of(live);
        if (Retention.asksToBeKept(live)
                || (!reason.isFinal() && Retention.holdsOthersSecret(ref, live))
                || (!pass.owns(found) && site.companions().isUsedByItsWriter(ref, found))
                || site.companions().unordered().use(site, pass.namespace(), ref)) {
            return;
        }
        pass.proceed();
        site.companions().deleting(pass.namespace(), ref, found.uid());
        site.delete(site.catalog().get().find(ref).orElseThrow(), found);
    }

    private boolean isOwn(ObjectNode live) {
        return pass.owns(Metadata.of(live));
    }

    private Optional<ObjectNode> find(ObjectRef ref) {
        Catalog catalog = site.catalog().get();
        try {
            Optional<ResourceType> type = catalog.find(ref);
            if (type.isPresent()) {
                return pass.read(type.get(), ref);
            }
        } catch (Refused e) {
            // We cannot have created what we cannot even name or read. A runnable that we may create, we must see.
            boolean forbidden = e.refusal().reason().equals("Forbidden");
            if (forbidden && runnables.contains(ref) && catalog.allows(pass.namespace(), ref)) {
                throw e;
            }
        }
        pass.history().inherited.remove(ref);
        return Optional.empty();
    }
}
