package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.document.Drift;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Puts back a service's objects that someone has deleted or edited, as a live read shows them. */
final class Repair {
    private static final int TRIES = 5;

    private static final int INVALID = 422;
    private static final int MOST_PLACES = 5;

    enum Result {
        /** There is nothing to do. */
        INTACT,
        PUT_BACK,
        /** It cannot be told or done yet. */
        LATER,
        /** The member will not let it be read or patched. */
        REFUSED,
        /** It is gone and cannot be made again, or its name is another's. The revision is no longer applied. */
        LOST
    }

    private final Pass pass;
    private final Site site;
    private final Documents documents;
    private final ObjectUpdate update;
    private final Autoscaling autoscaling;
    private final boolean applied;

    /** Until the revision is applied, only objects that have its documents are mended. */
    Repair(Pass pass, Delegation delegation, boolean applied) {
        this.pass = pass;
        this.site = pass.site();
        this.documents = new Documents(site.federationId(), delegation);
        this.update = new ObjectUpdate(pass, delegation);
        this.autoscaling = new Autoscaling(pass, delegation);
        this.applied = applied;
    }

    Result run(Item item) {
        try {
            return persist(item);
        } catch (NotYet e) {
            return Result.LATER;
        } catch (Refused e) {
            pass.note(
                    item.ref(),
                    RepairRules.PUT_BACK_FAILED,
                    "cannot be put back: " + e.refusal().message());
            return Result.REFUSED;
        }
    }

    /** An edit sets off its controller, whose writes of the status overtake ours. */
    private Result persist(Item item) {
        for (int tries = 1; ; tries++) {
            try {
                return inspect(item);
            } catch (MemberException e) {
                if (!e.conflict() || tries == TRIES) {
                    throw Refused.ofUpdate(item.ref().toString(), item.document(), e);
                }
            }
        }
    }

    private Result inspect(Item item) {
        ObjectRef ref = item.ref();
        ResourceType type = site.catalog().get().admit(pass.namespace(), ref);
        ObjectNode live = pass.read(type, ref).orElse(null);
        Metadata found = live == null ? null : Metadata.of(live);
        boolean current = found != null && found.digest().equals(item.digest());
        if (!applied && !current) {
            return Result.INTACT;
        }
        if (live == null || found == null) {
            return recreate(item, type);
        }
        if (!pass.recognises(item, live)) {
            return applied ? Result.LOST : Result.INTACT;
        }
        if (found.terminating()) {
            return Result.LATER;
        }
        pass.history().found(ref, found.uid());
        if (current) {
            pass.confirm(item);
        } else if (RunnableKind.of(ref).isEmpty() && !found.digest().isEmpty() && isAnothers(found)) {
            return Result.INTACT; // Its content is that of another workload's revision.
        } else {
            site.companions().requireNoNewerKeeper(pass.attempt(), pass.namespace(), item);
            if (!found.digest().isEmpty() && !Documents.isClaim(ref)) {
                new OwnerAdmission(pass).admit(item);
                update.run(item, type, live);
                return putBack(item, RepairRules.REPLACED);
            }
        }
        return mend(item, type, live);
    }

    private boolean isAnothers(Metadata found) {
        return found.attempt() != null && !pass.attempt().equals(found.attempt());
    }

    private Result recreate(Item item, ResourceType type) {
        site.companions().requireNoNewerKeeper(pass.attempt(), pass.namespace(), item);
        try {
            new OwnerAdmission(pass).admit(item);
            ObjectNode made = pass.recreate(type, item, documents.forCreate(item));
            if (!pass.recognises(item, made)) {
                return Result.LOST;
            }
            pass.history().found(item.ref(), Metadata.of(made).uid());
            if (Metadata.of(made).digest().equals(item.digest())) {
                pass.confirm(item);
            }
        } catch (Refused e) {
            return Result.LOST;
        } catch (NotYet e) {
            return site.member()
                            .get(ResourceType.NAMESPACE, "", pass.namespace())
                            .isEmpty()
                    ? Result.LOST
                    : Result.LATER;
        }
        return Result.PUT_BACK;
    }

    private Result mend(Item item, ResourceType type, ObjectNode live) {
        String version = item.digest() + "/" + Metadata.of(live).resourceVersion();
        if (version.equals(pass.history().intact.get(item.ref()))) {
            return Result.INTACT;
        }
        update.reportOverwrittenKeys(item, live);
        Drift drift = new Drift(documents.forRepair(item, live, autoscaling.decides(item.ref(), live)), live);
        List<String> places;
        try {
            places = rehearse(type, drift);
        } catch (MemberException e) {
            if (e.code() != INVALID) {
                throw e;
            }
            drift = drift.wholly();
            places = rehearse(type, drift);
        }
        if (places.isEmpty()) {
            pass.history().intact.put(item.ref(), version);
            return Result.INTACT;
        }
        new OwnerAdmission(pass).admit(item);
        String more = places.size() > MOST_PLACES ? " and " + (places.size() - MOST_PLACES) + " more" : "";
        String named = places.stream().limit(MOST_PLACES).collect(Collectors.joining(", "));
        pass.proceed();
        pass.history()
                .wrote(site.member().patch(type, pass.namespace(), item.ref().name(), drift.patch()));
        return putBack(item, "was edited in the cluster; put back " + named + more);
    }

    private List<String> rehearse(ResourceType type, Drift drift) {
        return drift.edits().isEmpty()
                ? List.of()
                : drift.undoneIn(site.member().dryRun(type, pass.namespace(), drift.patch()));
    }

    private Result putBack(Item item, String what) {
        pass.confirm(item);
        pass.note(item.ref(), RepairRules.PUT_BACK, what);
        return Result.PUT_BACK;
    }
}
