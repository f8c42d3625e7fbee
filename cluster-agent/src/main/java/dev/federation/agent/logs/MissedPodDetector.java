package dev.federation.agent.logs;

import dev.federation.agent.cache.KubeTimestamps;
import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogPosition.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds a notice to the log for pods that came and went while nobody watched. It stores a tally of the pods seen for
 * each bare Pod, Job and CronJob, and compares that with what the server and the controllers know to have run.
 */
final class MissedPodDetector {
    /** How long the pods' watch gets to show a pod that its Job has counted. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(2);

    private final LogBatch batch;

    /** This and the following maps and sets are keyed by the UID of the Pod, Job or CronJob. */
    private final Map<String, LogPosition> tallies = new HashMap<>();

    private final Set<String> resumed = new HashSet<>();
    private final Map<String, ObservedController> controllers = new HashMap<>();
    private final Map<String, Instant> shortSince = new HashMap<>();
    private final Set<String> changedJobs = new HashSet<>();

    /** The Jobs that first appeared after the last gap in watching. */
    private final Set<String> newJobs = new HashSet<>();

    private final List<String> ran = new ArrayList<>();
    private boolean afterGap = true;

    MissedPodDetector(LogBatch batch) {
        this.batch = batch;
    }

    void resume(LogPosition stored) {
        tallies.put(stored.podUid(), stored);
        resumed.add(stored.podUid());
    }

    /** The Pods and Jobs that the server knows to have run. */
    void expect(List<String> runnables) {
        ran.addAll(runnables);
    }

    /** Call once for each pod. A pod with stored positions is not counted again if its owner's tally was stored too. */
    void count(ObservedPod pod, boolean stored) {
        String owner = pod.isOf(RunnableKind.POD)
                ? pod.metadata().uid()
                : pod.metadata().controllerUid();
        if ((pod.runsOnce() || pod.isOf(RunnableKind.CRON_JOB)) && !(stored && resumed.contains(owner))) {
            add(tally(owner, pod.runsOnce() ? pod.runnable() : ""), 1);
        }
    }

    void controllerChanged(ObservedController controller, boolean gone) {
        String uid = controller.metadata().uid();
        if (controller.kind() == RunnableKind.JOB) {
            boolean ofCronJob = !controller.metadata().controllerUid().isEmpty();
            if (controllers.put(uid, controller) == null && afterGap && !resumed.contains(uid)) {
                newJobs.add(uid);
            }
            tally(
                    uid,
                    ofCronJob
                            ? ""
                            : RunnableKind.JOB
                                    .named(controller.metadata().name())
                                    .id());
            changedJobs.add(uid);
            if (gone) {
                markMissing(controller);
            }
        } else if (controller.kind() == RunnableKind.CRON_JOB) {
            controllers.put(uid, controller);
            if (!afterGap) {
                noteSchedule(controller);
            }
        }
        if (gone) {
            controllers.remove(uid);
            changedJobs.remove(uid);
            shortSince.remove(uid);
            forget(uid);
        }
    }

    /** The watches are broken, so Jobs may come and go unseen. */
    void watchesBroken() {
        afterGap = true;
    }

    /** Call only while the watches work. */
    void review(Instant now) {
        if (afterGap) {
            afterGap = false;
            reviewGap();
        }
        for (String uid : List.copyOf(changedJobs)) {
            ObservedController job = controllers.get(uid);
            if (job != null && missing(job) > 0) {
                if (now.isBefore(shortSince.computeIfAbsent(uid, unused -> now).plus(WATCH_LAG))) {
                    continue;
                }
                markMissing(job);
            }
            shortSince.remove(uid);
            changedJobs.remove(uid);
        }
    }

    /** Whether a Job has counted pods that the watch has not shown yet, so that a notice may follow. */
    boolean isWaiting() {
        return !shortSince.isEmpty();
    }

    private void reviewGap() {
        for (String runnable : ran) {
            if (tallies.values().stream().noneMatch(tally -> tally.pod().equals(runnable))) {
                batch.addNotice("lines may be missing: " + runnable + " was deleted before its log was read");
                tally(runnable, runnable);
            }
        }
        ran.clear();
        for (ObservedController controller : controllers.values()) {
            if (controller.kind() == RunnableKind.CRON_JOB) {
                if (mayHaveLostRuns(controller)) {
                    batch.addNotice("lines may be missing: runs of CronJob "
                            + controller.metadata().name() + " may have come and gone while it was not being read");
                }
                noteSchedule(controller);
            }
        }
        newJobs.clear();
        List.copyOf(tallies.keySet()).stream()
                .filter(uid -> !controllers.containsKey(uid))
                .forEach(this::forget);
    }

    /** True if the CronJob fired during the gap, and its history limits or TTL may have deleted some of those Jobs. */
    private boolean mayHaveLostRuns(ObservedController cronJob) {
        Instant due = lastDue(cronJob);
        if (due == null || due.equals(tally(cronJob.metadata().uid(), "").at())) {
            return false;
        }
        List<ObservedController> runs = controllers.values().stream()
                .filter(job -> newJobs.contains(job.metadata().uid())
                        && job.metadata()
                                .controllerUid()
                                .equals(cronJob.metadata().uid()))
                .toList();
        return runs.isEmpty()
                || cronJob.spec().has("ttlSecondsAfterFinished")
                || count(runs, "Complete")
                        >= cronJob.spec().path("successfulJobsHistoryLimit").intValue(3)
                || count(runs, "Failed")
                        >= cronJob.spec().path("failedJobsHistoryLimit").intValue(1);
    }

    private static long count(List<ObservedController> jobs, String condition) {
        return jobs.stream()
                .filter(job ->
                        StatusCause.ofCondition(job.status(), condition, true).isPresent())
                .count();
    }

    private void noteSchedule(ObservedController cronJob) {
        LogPosition tally = tally(cronJob.metadata().uid(), "");
        Instant due = lastDue(cronJob);
        if (due != null && !due.equals(tally.at())) {
            store(new LogPosition(tally.podUid(), "", LogPosition.TALLY, 0, due, 0, State.OPEN));
        }
    }

    private static @Nullable Instant lastDue(ObservedController cronJob) {
        return KubeTimestamps.of(cronJob.status().path("lastScheduleTime")).orElse(null);
    }

    private int missing(ObservedController job) {
        return job.count("succeeded")
                + job.count("failed")
                - tally(job.metadata().uid(), "").lines();
    }

    private void markMissing(ObservedController job) {
        int missing = missing(job);
        if (missing > 0) {
            batch.addNotice("lines may be missing: " + missing + " pod(s) of Job "
                    + job.metadata().name() + " came and went unread");
            add(tally(job.metadata().uid(), ""), missing);
        }
    }

    /**
     * Returns the tally, and creates it if needed. {@code runnable} names a new tally; it is empty for a CronJob and
     * its Jobs.
     */
    private LogPosition tally(String uid, String runnable) {
        LogPosition known = tallies.get(uid);
        return known != null ? known : store(new LogPosition(uid, runnable, LogPosition.TALLY, 0, null, 0, State.OPEN));
    }

    private void add(LogPosition tally, int pods) {
        store(new LogPosition(
                tally.podUid(), tally.pod(), LogPosition.TALLY, 0, null, tally.lines() + pods, State.OPEN));
    }

    private LogPosition store(LogPosition tally) {
        tallies.put(tally.podUid(), tally);
        batch.add(tally);
        return tally;
    }

    /** Drops a tally, except that of a Pod or Job in the bundle: the server keeps listing that one as having run. */
    private void forget(String uid) {
        LogPosition tally = tallies.get(uid);
        if (tally != null && tally.pod().isEmpty()) {
            tallies.remove(uid);
            resumed.remove(uid);
            batch.add(tally.in(State.GONE));
        }
    }
}
