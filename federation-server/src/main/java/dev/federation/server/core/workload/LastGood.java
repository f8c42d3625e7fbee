package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.model.placement.Spread;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps track of the revision that a cancelled update goes back to. */
final class LastGood {
    private LastGood() {}

    /** What a new revision of the workload would go back to; null if no service of it runs. */
    static @Nullable Revision beforeNext(Workload workload) {
        Revision latest = workload.revision();
        List<Attempt> running = workload.present()
                .filter(attempt -> attempt.stands() && !attempt.content().finishes())
                .toList();
        if (running.isEmpty()) {
            return null;
        }
        if (latest.lastGood() != null) {
            return latest.lastGood().after(running);
        }
        Revision good =
                requireNonNullElse(workload.rollout().previous(), latest).withLastGood(null);
        // Going back must not run its Jobs a second time.
        return running.stream().noneMatch(attempt -> attempt.isAt(good)) && good.number() == latest.number()
                ? null
                : good.after(running);
    }

    /** A revision that is done everywhere is the good one, be it the latest or one that the latest has overtaken. */
    static Workload updated(Workload workload) {
        Revision latest = workload.revision();
        Revision overtaken = latest.overtaken();
        if (overtaken != null && !workload.permit().granted() && isDone(workload, overtaken)) {
            Revision good = overtaken.after(workload.staying());
            // Its own permit is gone, so a further cluster gets it only after the job checks that are defined now.
            Permit permit = workload.permit();
            return workload.with(latest.withLastGood(good).overtaking(null))
                    .with(new Rollout(good, null))
                    .with(permit.after(permit.withClusters(List.of()).used()));
        }
        boolean done = latest.lastGood() != null
                && workload.isLive()
                && Departing.isCovered(workload)
                && workload.staying().stream().allMatch(attempt -> attempt.isAt(latest) && attempt.isDone());
        return done ? workload.with(latest.withLastGood(null)) : workload;
    }

    /** The revision that is still rolling out, if a new one comes now. */
    static @Nullable Revision overtakenByNext(Workload workload) {
        Revision latest = workload.revision();
        return workload.hasBegun()
                        && latest.lastGood() != null
                        && !latest.content().finishes()
                ? latest.withLastGood(null)
                : latest.overtaken();
    }

    private static boolean isDone(Workload workload, Revision revision) {
        List<Attempt> staying = workload.staying();
        return !staying.isEmpty()
                && staying.stream().allMatch(attempt -> attempt.isAt(revision) && attempt.isDone())
                && (revision.content().placement().replicas() != Spread.DIVIDED
                        || QueuedWorkloads.isDivided(revision, staying));
    }
}
