package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.HookEvent;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Run;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Matches the Pods and Jobs of a new revision to earlier runs, and refuses to repeat a run unasked. */
final class Reruns {
    /** An agent knows a run by its digest. So a rerun within one attempt adds this, and the revision's number. */
    private static final String SUFFIX = "-rerun-";

    private Reruns() {}

    /** The runs that a new revision continues if it has the same Pod or Job. The first match counts. */
    static List<RunKey> knownRuns(Workload workload) {
        List<RunKey> known = new ArrayList<>();
        // An attempt that is making way for a rerun has the runs that are to be repeated.
        workload.attempts(one -> one.mayRun() || (one.isPlaced() && workload.outcome() != null))
                .forEach(attempt -> known.addAll(attempt.order().allRuns()));
        known.addAll(
                workload.isReverting()
                        ? finishedBeforeTarget(workload)
                        : workload.revision().runs());
        if (!workload.revision().wasSent()) {
            // The latest revision never reached a cluster, so it has replaced no Job of the one before it.
            workload.revisionToServe().ifPresent(previous -> known.addAll(previous.runs()));
        }
        return known;
    }

    /** Gives each Pod and Job the digest of its latest run, or a new digest if it has failed and is to be rerun. */
    static WorkloadSpec withRunDigests(Workload workload, WorkloadSpec spec, boolean rerunFailed) {
        List<RunKey> runs = new ArrayList<>(workload.revision().runs());
        workload.revisionToServe().ifPresent(served -> runs.addAll(served.runs()));
        workload.placed().forEach(attempt -> runs.addAll(attempt.order().allRuns()));
        Map<String, String> latest = new HashMap<>();
        runs.forEach(run -> latest.putIfAbsent(documentDigest(run), run.digest()));
        for (RunKey run : rerunFailed ? knownRuns(workload) : List.<RunKey>of()) {
            if (workload.runs()
                    .result(run, any -> true)
                    .filter(result -> result.state() == State.FAILED)
                    .isPresent()) {
                latest.put(
                        documentDigest(run),
                        documentDigest(run) + SUFFIX + (workload.revision().number() + 1));
            }
        }
        List<NamedObject> objects = spec.objects().stream()
                .map(object -> object.withDigest(latest.getOrDefault(object.digest(), object.digest())))
                .toList();
        return objects.equals(spec.objects()) ? spec : spec.with(objects);
    }

    /** What succeeded is not run again by the rerun of a failure, so its result is copied to the rerun's keys. */
    static Runs keepingSuccesses(Workload workload, Revision rerun) {
        Map<String, RunKey> earlier = new HashMap<>();
        knownRuns(workload).forEach(run -> earlier.putIfAbsent(documentDigest(run), run));
        Runs runs = workload.runs();
        int kept = 0;
        for (RunKey key : rerun.runs()) {
            RunKey old = earlier.getOrDefault(documentDigest(key), key);
            for (Map.Entry<String, Run> entry : workload.runs().byCluster(old).entrySet()) {
                if (!old.equals(key)
                        && entry.getValue() instanceof Run.Finished run
                        && run.result().state() == State.SUCCEEDED) {
                    runs = runs.with(
                            key,
                            entry.getKey(),
                            new Run.Finished(run.attempt(), withDigest(run.result(), key.digest())));
                }
            }
            kept += runs.byCluster(key).isEmpty() ? 0 : 1;
        }
        boolean failed = rerun.policy().usesEveryCluster()
                ? !requireNonNull(workload.outcome()).succeeded()
                : kept < rerun.runs().size() && !workload.staying().isEmpty();
        return !rerun.origin().fromScratch() || (rerun.spec().finishes() && failed) ? runs : workload.runs();
    }

    /** A Pod or Job of a cancelled update may have been stopped half way. */
    static void requireNoneCutShort(Workload workload, WorkloadSpec next) {
        Revision good = workload.revisions().previous();
        if (good == null || !workload.isReverting()) {
            return;
        }
        // The next revision is an upgrade, so it runs no hook of another event.
        Set<String> omitted = next.variants().omittedAt(HookEvent.UPGRADE);
        List<RunKey> finished = finishedBeforeTarget(workload);
        for (RunKey run : workload.revision().runs()) {
            if (next.objects().contains(run.named())
                    && !omitted.contains(run.object().id())
                    && !good.spec().objects().contains(run.named())
                    && !finished.contains(run)) {
                throw DeclinedException.conflict(run.object()
                        + " may have run before its revision was cancelled; pass rerun=true to run it again");
            }
        }
    }

    /** The attempt has been removed, so a new one would create again the Pods and Jobs whose end nobody saw. */
    static void requireNoneToRunTwice(Attempt attempt, Outcome outcome, WorkloadSpec next) {
        for (NamedObject old : attempt.spec().runOnce()) {
            if (next.objects().contains(old)
                    && (outcome.leavesDoubt() || attempt.hasStarted())
                    && !attempt.observed().hasFinished(old)) {
                throw DeclinedException.conflict(old.ref() + " may have run in cluster " + attempt.cluster()
                        + "; pass rerun=true to run it again");
            }
        }
    }

    /** A Pod or Job that the member refused, and so never created, may be corrected at any time. */
    static void requireReplacedToHaveFinished(Attempt attempt, Revision next) {
        ObservedStatus observed = attempt.observed();
        for (NamedObject old : attempt.spec().runOnce()) {
            boolean replaced = next.origin().fromScratch()
                    || next.spec()
                            .find(old.ref())
                            .filter(run -> !run.digest().equals(old.digest()))
                            .isPresent();
            boolean refused = observed.refusal() != null && !observed.wasCreated(old.digest());
            if (replaced && !refused && !observed.hasFinished(old)) {
                throw DeclinedException.conflict(old.ref() + " has not finished in cluster " + attempt.cluster()
                        + ", and a Pod or Job cannot be changed before that; "
                        + "give the new one another name, or delete the workload");
            }
        }
    }

    private static List<RunKey> finishedBeforeTarget(Workload workload) {
        return workload.skippedRuns(workload.revision()).stream()
                .filter(run -> run.generation() < workload.revision().number())
                .toList();
    }

    private static String documentDigest(RunKey run) {
        int suffix = run.digest().lastIndexOf(SUFFIX);
        return suffix < 0 ? run.digest() : run.digest().substring(0, suffix);
    }

    private static RunnableStatus withDigest(RunnableStatus run, String digest) {
        return new RunnableStatus(
                run.ref(), digest, run.state(), 0, 0, run.reason(), run.message(), run.exitCode(), run.pods());
    }
}
