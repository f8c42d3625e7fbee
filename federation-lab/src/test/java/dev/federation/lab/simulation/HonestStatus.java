package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** An outcome is what really happened, what cannot be seen is {@code Unknown}, and what waits says what for. */
final class HonestStatus extends Promise {
    private static final long PATIENCE_MILLIS =
            SimulatedServer.SETTINGS.staleAfter().toMillis() + 100;

    private final Set<Users.Run> succeeded = new HashSet<>();
    private final Set<UUID> withFailedPod = new HashSet<>();
    private final Set<AttemptId> withDeletedPod = new HashSet<>();

    HonestStatus(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        AttemptId attempt = object.metadata().attempt();
        if (object.isPod() && !object.isOfService() && object.metadata().terminating()) {
            withDeletedPod.add(attempt);
        }
        if (object.isDelegated() && object.hasSucceeded()) {
            succeeded.add(new Users.Run(attempt.workload(), object.metadata().digest()));
        } else if (attempt != null && !object.isStandIn() && object.phase().equals("Failed")) {
            withFailedPod.add(attempt.workload());
        }
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            WorkloadStatus status = WorkloadStatus.of(workload);
            WorkloadSpec content = workload.revision().spec();
            if (status.phase() == Phase.SUCCEEDED
                    && !content.podSets().stream()
                            .map(pods -> content.find(pods.ref()).orElseThrow().digest())
                            .allMatch(digest -> succeeded.contains(new Users.Run(workload.id(), digest)))) {
                throw broken(workload.key() + " is Succeeded, and some Pod or Job of it is not");
            }
            if (status.phase() == Phase.FAILED
                    && workload.outcome().exitCode() != null
                    && !withFailedPod.contains(workload.id())) {
                throw broken(workload.key() + " has an exit code, and no pod of it has failed");
            }
            workload.placed().forEach(attempt -> requireVanishedToBeGone(workload, attempt));
            if (workload.outcome() == null
                    && WaitCondition.DONE.reachedBy(workload)
                    && !workload.staying().stream().allMatch(attempt -> hasProved(workload, attempt))) {
                throw broken(workload.key() + " is done, and some copy of it has not been available");
            }
            boolean waits =
                    EnumSet.of(Phase.PENDING, Phase.WAITING, Phase.RESERVING).contains(status.phase());
            if (waits && (status.reason() == null || status.message() == null)) {
                throw broken(workload.key() + " is " + status.phase() + ", and does not say why");
            }
        }
    }

    @Override
    void timePassed() {
        if (world.server.upMillis() <= PATIENCE_MILLIS) {
            return;
        }
        for (Workload workload : world.database.workloads()) {
            for (Attempt attempt : workload.staying()) {
                if (attempt.mayRun()
                        && world.site(attempt.cluster()).isUnheardFor(PATIENCE_MILLIS)
                        && EnumSet.of(Phase.PLACED, Phase.RUNNING)
                                .contains(WorkloadStatus.of(workload).phase())) {
                    throw broken(workload.key() + " is not Unknown, though " + attempt.cluster() + " is silent");
                }
            }
        }
    }

    private void requireVanishedToBeGone(Workload workload, Attempt attempt) {
        for (RunnableStatus status : attempt.observed().runnables()) {
            // A Job that goes on has this reason while it is short of a pod that was deleted.
            boolean ofAPod = !status.state().finished() && withDeletedPod.contains(id(workload, attempt));
            if ("Vanished".equals(status.reason())
                    && !ofAPod
                    && world.site(attempt.cluster()).objects().stream()
                            .anyMatch(object -> id(workload, attempt)
                                            .equals(object.metadata().attempt())
                                    && object.metadata().digest().equals(status.digest())
                                    && !object.metadata().terminating())) {
                throw broken(status.ref() + " is said to have vanished, and is in " + attempt.cluster());
            }
        }
    }
}
