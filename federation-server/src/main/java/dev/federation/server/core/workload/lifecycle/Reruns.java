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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Matches the Pods and Jobs of a new revision to earlier runs, and refuses to repeat a run unasked. */
final class Reruns {
    /** An agent knows a run by its digest. So a rerun within one attempt adds this, and the revision's number. */
    private static final String SUFFIX = "-rerun-";

    private Reruns() {}

    /**
     * The runs that a new revision continues if it has the same Pod or Job. The first match counts. A duplicated Job
     * that only some clusters still have from an older revision is a new run, because the others have dropped it.
     */
    static List<RunKey> knownRuns(Workload workload, WorkloadSpec next) {
        List<RunKey> known = new ArrayList<>();
        if (!next.policy().usesEveryCluster()) {
            followers(workload).forEach(attempt -> known.addAll(attempt.order().allRuns()));
        }
        known.addAll(
                workload.isReverting()
                        ? finishedBeforeTarget(workload)
                        : workload.revision().runs());
        if (!workload.revision().wasSent()
                || (workload.isReverting() && next.policy().usesEveryCluster())) {
            // The latest revision never reached a cluster or was undone, so the Jobs of the one before it still count.
            workload.revisionToServe().ifPresent(previous -> known.addAll(previous.runs()));
        }
        return known;
    }

    /** The attempts whose runs a new revision can continue. One that is making way for a rerun is left out. */
    private static List<Attempt> followers(Workload workload) {
        return workload.attempts(one -> one.mayRun() || (one.isPlaced() && workload.outcome() != null));
    }

    /** A cluster that still has a duplicated Job from an older revision keeps its result under the Job's new key. */
    static Runs keepingResults(Workload workload, Revision next, Runs runs) {
        Map<String, RunKey> fresh = new HashMap<>();
        next.runs().stream()
                .filter(key -> key.generation() == next.number())
                .forEach(key -> fresh.put(documentDigest(key.digest()), key));
        Runs kept = runs;
        for (Attempt attempt : followers(workload)) {
            for (RunnableStatus status : attempt.observed().runnables()) {
                RunKey key = fresh.get(documentDigest(status.digest()));
                if (key != null
                        && ObservedStatus.isFinal(status)
                        && (status.state() == State.SUCCEEDED || status.digest().equals(key.digest()))) {
                    Run result = new Run.Finished(attempt.number(), withDigest(status, key.digest()));
                    kept = kept.with(key, attempt.cluster(), result);
                }
            }
        }
        return kept;
    }

    /** Gives each Pod and Job the digest of its latest run, or a new digest if it has failed and is to be rerun. */
    static WorkloadSpec withRunDigests(Workload workload, WorkloadSpec spec, boolean rerunFailed) {
        List<RunKey> runs = new ArrayList<>(workload.revision().runs());
        workload.revisionToServe().ifPresent(served -> runs.addAll(served.runs()));
        workload.placed().forEach(attempt -> runs.addAll(attempt.order().allRuns()));
        Map<String, String> latest = new HashMap<>();
        runs.forEach(run -> latest.putIfAbsent(documentDigest(run.digest()), run.digest()));
        Set<RunKey> known = new HashSet<>(knownRuns(workload, spec));
        followers(workload).forEach(attempt -> known.addAll(attempt.order().allRuns()));
        for (RunKey run : rerunFailed ? known : Set.<RunKey>of()) {
            if (hasFailed(workload, run)) {
                latest.put(
                        documentDigest(run.digest()),
                        documentDigest(run.digest())
                                + SUFFIX
                                + (workload.revision().number() + 1));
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
        knownRuns(workload, rerun.spec()).forEach(run -> earlier.putIfAbsent(documentDigest(run.digest()), run));
        Runs runs = workload.runs();
        int kept = 0;
        for (RunKey key : rerun.runs()) {
            RunKey old = earlier.getOrDefault(documentDigest(key.digest()), key);
            for (Map.Entry<String, Run> entry : workload.runs().byCluster(old).entrySet()) {
                if (!old.equals(key)
                        && entry.getValue() instanceof Run.Finished run
                        && run.result().state() == State.SUCCEEDED
                        && (rerun.policy().usesEveryCluster() || !hasFailed(workload, old))) {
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
                    && (outcome.mayHideRuns() || attempt.hasStarted())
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

    private static boolean hasFailed(Workload workload, RunKey run) {
        return workload.runs()
                .result(run, any -> true)
                .filter(result -> result.state() == State.FAILED)
                .isPresent();
    }

    private static String documentDigest(String digest) {
        int suffix = digest.lastIndexOf(SUFFIX);
        return suffix < 0 ? digest : digest.substring(0, suffix);
    }

    private static RunnableStatus withDigest(RunnableStatus run, String digest) {
        return new RunnableStatus(
                run.ref(), digest, run.state(), 0, 0, run.reason(), run.message(), run.exitCode(), run.pods());
    }
}
