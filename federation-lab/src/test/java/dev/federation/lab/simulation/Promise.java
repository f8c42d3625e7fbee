package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Optional;

/** Watches a simulation, and throws {@link Broken} at the step that breaks it. */
abstract class Promise {
    final Simulation world;

    Promise(Simulation world) {
        this.world = world;
    }

    static List<Promise> all(Simulation world) {
        return List.of(
                world.demand,
                world.restores,
                new CommittedFirst(world),
                new ReconcileIsIdempotent(world),
                new FitsAtOnce(world),
                new RoomCountedOnce(world),
                new RunsAtMostOnce(world),
                new PermitFirst(world),
                new DeletesOnlyOnOrder(world),
                new DocumentsArriveWhole(world),
                new HonestStatus(world),
                new DeadlinesSurvive(world),
                new RemovesForCause(world),
                new FailsOverWithCare(world),
                new RollsOutGradually(world),
                new WithinQuota(world),
                new GetsOnlyWhatIsGiven(world),
                new GoesToItsData(world),
                new KeepsClaims(world),
                new RestoreUndoesNothing(world),
                new ServesUntilReplaced(world));
    }

    /** A user is told that its submission was accepted. */
    void acknowledged(Workload workload) {}

    /** The database has these changes already. */
    void committed(TurnChanges changes) {}

    void sent(Site site, ServerMessage message) {}

    /** The server is about to handle this message. */
    void heard(Site site, AgentMessage message) {}

    void written(Site site, RealObject object, boolean gone) {}

    /** The agent is about to patch this object. */
    void patching(Site site, RealObject object) {}

    /** The agent is about to delete this object. */
    void deleting(Site site, RealObject object) {}

    /** The database is about to go back to this. */
    void restoring(SimulatedDatabase backup) {}

    /** After every step that took the clock forward, for what time alone can break. */
    void timePassed() {}

    final Broken broken(String how) {
        return new Broken(getClass().getSimpleName(), how);
    }

    static AttemptId id(Workload workload, Attempt attempt) {
        return new AttemptId(workload.id(), attempt.number());
    }

    /** The attempt as it was before the change. */
    static Optional<Attempt> earlier(WorkloadChange change, Attempt is) {
        return Optional.ofNullable(change.before())
                .flatMap(before -> before.existingIn(is.cluster()))
                .filter(was -> was.number() == is.number());
    }

    /** Empty if the attempt has no Deployment or StatefulSet. */
    static Optional<String> serviceDigest(Attempt attempt) {
        return attempt.spec().objects().stream()
                .filter(object -> RealObject.SERVICE_KINDS.contains(object.ref().kind()))
                .map(NamedObject::digest)
                .findFirst();
    }

    /** Whether the attempt's service, if it has one, has really been available as it is ordered now. */
    final boolean hasProved(Workload workload, Attempt attempt) {
        return serviceDigest(attempt)
                .map(digest -> world.site(attempt.cluster()).hasProved(id(workload, attempt), digest::equals))
                .orElse(true);
    }

    static Spread spread(Revision revision) {
        return revision.spec().placement().replicas();
    }

    /** The attempts that a change has just given room. One that a survey has found after a restore has it already. */
    static List<Attempt> placements(WorkloadChange change) {
        return change.after().existing().stream()
                .filter(is -> is.takesRoom() && !isConfirmed(change))
                .filter(is -> earlier(change, is)
                        .filter(was -> was.goal() != Order.Goal.HOLD || is.goal() == Order.Goal.HOLD)
                        .isEmpty())
                .toList();
    }

    /** The objects that the message asks to delete. */
    static List<MarkedObject> strays(ServerMessage message) {
        return message instanceof ServerMessage.Ask ask && ask.request() instanceof AgentRequest.RemoveStrays strays
                ? strays.objects()
                : List.of();
    }

    static boolean isConfirmed(WorkloadChange change) {
        return change.history().stream().anyMatch(note -> note.reason().equals("Confirmed"));
    }

    /** The attempt's runnables, except those that ran in an earlier attempt. */
    static List<PodSet> share(Attempt attempt) {
        return attempt.spec().podSets().stream()
                .filter(pods -> !attempt.order().skips(pods.ref()))
                .toList();
    }

    static long cpuMillis(PodSet pods) {
        return pods.template().resources().demand().get(Resources.CPU);
    }
}
