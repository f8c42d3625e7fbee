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
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        Revision latest = workload.revision();
        known.addAll(workload.isReverting() ? finishedBeforeTarget(workload) : latest.runs());
        if (!workload.wasSent() || (workload.isReverting() && next.policy().usesEveryCluster())) {
            // The latest revision never reached a cluster or was undone, so the Jobs of the one before it still count.
            workload.revisionToServe().ifPresent(previous -> known.addAll(previous.runs()));
        }
        return known;
    }

    /** The attempts whose runs a new revision can continue. One that is making way for a rerun is left out. */
    private static List<Attempt> followers(Workload workload) {
        return workload.attempts(one -> one.mayRun() || (one.isPlaced() && workload.outcome() != null));
    }

    /** The runs so far, with each result that counts for the new revision too copied to that revision's key. */
    static Runs carriedOver(Workload before, Revision next, boolean rerun) {
        Runs runs = rerun ? keepingSuccesses(before, next) : before.runs();
        boolean duplicated = next.policy().usesEveryCluster();
        Map<String, RunKey> fresh = byDocument(next.runs().stream().filter(key -> key.generation() == next.number()));
        // A cluster that still has a duplicated Job from an older revision keeps its result.
        for (Attempt attempt : duplicated && !next.origin().fromScratch() ? followers(before) : List.<Attempt>of()) {
            for (RunnableStatus run : attempt.observed().runnables()) {
                RunKey key = ObservedStatus.isFinal(run) ? fresh.get(documentDigest(run.digest())) : null;
                if (key != null
                        && (run.state() == State.SUCCEEDED || run.digest().equals(key.digest()))) {
                    runs = runs.withResult(key, attempt.cluster(), attempt.number(), run);
                }
            }
        }
        // A Job that no new cluster would have run does not run in every cluster now that the bundle is duplicated.
        boolean spreadsOut = duplicated && !before.policy().usesEveryCluster();
        for (RunKey key : spreadsOut ? before.skippedRuns(before.revision()) : List.<RunKey>of()) {
            runs = runs.withResult(
                    key,
                    Runs.ANY_CLUSTER,
                    0,
                    before.runs().result(key, any -> true).orElseThrow());
        }
        return runs;
    }

    /** Gives each Pod and Job the digest of its latest run, or a new digest if it has failed and is to be rerun. */
    static WorkloadSpec withRunDigests(Workload workload, WorkloadSpec spec, boolean rerunFailed) {
        List<RunKey> runs = new ArrayList<>(workload.revision().runs());
        workload.revisionToServe().ifPresent(served -> runs.addAll(served.runs()));
        workload.placed().forEach(attempt -> runs.addAll(attempt.order().allRuns()));
        Map<String, String> latest = new HashMap<>();
        runs.forEach(run -> latest.putIfAbsent(documentDigest(run.digest()), run.digest()));
        List<RunKey> known = knownRuns(workload, spec);
        followers(workload).forEach(attempt -> known.addAll(attempt.order().allRuns()));
        String suffix = SUFFIX + (workload.revision().number() + 1);
        byDocument(known.stream().filter(run -> rerunFailed && workload.runs().hasFailed(run)))
                .forEach((document, run) -> latest.put(document, document + suffix));
        List<NamedObject> objects = spec.objects().stream()
                .map(object -> object.withDigest(latest.getOrDefault(object.digest(), object.digest())))
                .toList();
        return objects.equals(spec.objects()) ? spec : spec.with(objects);
    }

    /** The rerun of a failure does not run again what has succeeded. */
    private static Runs keepingSuccesses(Workload workload, Revision rerun) {
        Map<String, RunKey> earlier = byDocument(knownRuns(workload, rerun.spec()).stream());
        boolean duplicated = rerun.policy().usesEveryCluster();
        Runs runs = workload.runs();
        for (RunKey key : rerun.runs()) {
            RunKey old = earlier.getOrDefault(documentDigest(key.digest()), key);
            if (!old.equals(key) && (duplicated || !workload.runs().hasFailed(old))) {
                runs = runs.withSuccessesOf(old, key);
            }
        }
        boolean failed = duplicated
                ? !requireNonNull(workload.outcome()).succeeded()
                : !runs.byKey().keySet().containsAll(rerun.runs())
                        && !workload.staying().isEmpty();
        return !rerun.origin().fromScratch() || (rerun.spec().finishes() && failed) ? runs : workload.runs();
    }

    /** A Pod or Job of a cancelled update may have been stopped half way. */
    static void requireNoneCutShort(Workload workload, WorkloadSpec next) {
        Revision good = workload.previous();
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
            String digest = next.spec().find(old.ref()).orElse(old).digest();
            boolean replaced = next.origin().fromScratch() || !digest.equals(old.digest());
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

    /** For each document's digest, the first of its runs. */
    private static Map<String, RunKey> byDocument(Stream<RunKey> runs) {
        return runs.collect(Collectors.toMap(run -> documentDigest(run.digest()), run -> run, (first, later) -> first));
    }

    private static String documentDigest(String digest) {
        int suffix = digest.lastIndexOf(SUFFIX);
        return suffix < 0 ? digest : digest.substring(0, suffix);
    }
}
