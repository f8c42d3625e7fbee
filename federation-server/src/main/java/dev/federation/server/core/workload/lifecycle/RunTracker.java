package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Run;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the workload's {@link Runs}, which decide whether a Pod or Job may be created. */
final class RunTracker {
    private RunTracker() {}

    /** Takes new runs and results from the members' reports, and corrects a report that would take either back. */
    static void settleRuns(WorkloadUpdate update) {
        for (Attempt attempt : update.attempts(Attempt::takesRoom)) {
            ObservedStatus observed = attempt.observed();
            for (RunKey key : attempt.order().runs()) {
                observed = settle(update, attempt, key, observed);
            }
            for (RunKey key : attempt.order().skipped()) {
                Optional<RunnableStatus> here = update.runs().result(key, attempt.cluster()::equals);
                Optional<RunnableStatus> result = here.or(() -> update.runs().result(key, any -> true));
                observed =
                        observed.hasFinished(key.named()) || result.isEmpty() ? observed : observed.with(result.get());
            }
            if (!observed.equals(attempt.observed())) {
                update.set(attempt.with(observed));
            }
        }
    }

    private static ObservedStatus settle(WorkloadUpdate update, Attempt attempt, RunKey key, ObservedStatus observed) {
        Runs runs = update.runs();
        Run known = runs.by(attempt, key).orElse(null);
        RunnableStatus status = observed.of(key.digest()).orElse(null);
        if (known instanceof Run.Finished finished) {
            return finished.result().equals(status) ? observed : observed.with(finished.result());
        }
        if (status != null && status.state().finished()) {
            update.set(runs.with(key, attempt.cluster(), new Run.Finished(attempt.number(), status)));
        } else if (known == null && observed.wasCreated(key.digest())) {
            update.set(runs.with(key, attempt.cluster(), new Run.MayHaveStarted(attempt.number())));
        }
        return known == null ? observed : observed.assumingCreated(key);
    }

    /**
     * A run is remembered while some revision or order has it. But a hook that its cluster has moved past is forgotten,
     * unless a cancellation could bring it back, because Helm runs a hook again when its event comes again.
     */
    static void forgetUnusedRuns(WorkloadUpdate update) {
        Workload workload = update.workload();
        if (workload.runs().equals(Runs.NONE)) {
            return;
        }
        Revisions revisions = workload.revisions();
        Map<Integer, Attempt> placed =
                workload.placed().stream().collect(Collectors.toMap(Attempt::number, one -> one));
        Set<RunKey> inUse = new HashSet<>();
        Set<RunKey> placeable = new HashSet<>();
        workload.attempts().forEach(attempt -> inUse.addAll(attempt.order().allRuns()));
        Stream.of(revisions.lastGood(), revisions.overtaken())
                .filter(Objects::nonNull)
                .forEach(good -> inUse.addAll(good.runs()));
        revisions.placeable().forEach(revision -> placeable.addAll(revision.runs()));
        update.set(workload.runs().retaining((key, run) -> {
            Attempt owner = placed.get(run.attempt());
            boolean pastHook = owner != null && owner.overrides().omits(key.object());
            return (owner != null || run instanceof Run.Finished)
                    && (inUse.contains(key) || (placeable.contains(key) && !pastHook));
        }));
    }
}
