package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.Milestone;
import dev.federation.api.client.WaitResult;
import dev.federation.api.client.WaitResult.Outcome;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import dev.federation.cli.command.ExitCodes;
import dev.federation.cli.output.TerminalText;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One {@code fedctl run}, from the submission to the exit code or the cancellation. */
final class WorkloadRun {
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    /** A poll returns as soon as the run ends. These intervals only limit how late other progress is shown. */
    private static final Duration POLL_WHILE_STARTING = Duration.ofSeconds(1);

    private static final Duration POLL_WHILE_RUNNING = Duration.ofSeconds(5);

    private final FederationClient client;
    private final String namespace;
    private final String name;
    private final OutputStream stdout;
    private final PrintWriter err;
    private @Nullable BackgroundTask<WorkloadView> submission;
    /** The revision that existed before this run, which the run must not cancel. */
    private int earlierRevision;
    /** Whether the workload may be serving, so that a plain cancel could take it down. */
    private boolean mayServe;
    /** Whether someone else's Pods or Jobs were still running under this name when the manifest was submitted. */
    private boolean wasAlreadyRunning;

    private boolean cancelRequested;
    private String lastSummary = "";

    WorkloadRun(FederationClient client, String namespace, String name, OutputStream stdout, PrintWriter err) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
        this.stdout = stdout;
        this.err = err;
    }

    /** The workload that already has this name, if there is one. */
    Optional<WorkloadView> existing() {
        try {
            return Optional.of(client.workload(namespace, name));
        } catch (FederationException refused) {
            if (refused.status() != NOT_FOUND) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    /** Whether the workload has finished and has no ready pod left. */
    static boolean isIdle(WorkloadView workload) {
        return hasFinished(workload) && workload.readyReplicas() == 0;
    }

    /**
     * Submits the manifest, shows its progress and logs, and returns the exit code.
     *
     * @param before the workload that had this name before the submission
     * @param ends whether the manifest runs only Jobs and Pods that finish
     */
    int submitAndWait(@Nullable WorkloadView before, boolean ends, Supplier<WorkloadView> submit, Duration logWait) {
        Optional<WorkloadView> submitted;
        try {
            submitted = startSubmission(before, ends, submit).flatMap(task -> task.await(null));
        } catch (FederationException failure) {
            if (failure.isTemporary()) {
                warnOfLeftover("it may have been submitted");
            }
            throw failure;
        }
        if (submitted.isEmpty()) {
            return ExitCodes.FAILURE;
        }
        show(submitted.get());
        RunLogPrinter logs = new RunLogPrinter(client, namespace, name, stdout, err);
        WaitResult result = follow(submitted.get());
        WorkloadView last = result.workload();
        if (hasFinished(last)) {
            logs.awaitEnd(logWait);
        } else {
            logs.catchUp();
        }
        show(last);
        return result.outcome() == Outcome.REACHED ? 0 : ExitCodes.ofFailed(last);
    }

    /** Cancels what was submitted, waiting for a submission that is under way. Nothing is submitted afterwards. */
    void requestCancel(Duration grace) {
        BackgroundTask<WorkloadView> sent;
        synchronized (this) {
            cancelRequested = true;
            sent = submission;
            if (sent == null) {
                return;
            }
            if (wasAlreadyRunning) {
                TerminalText.warn(err, namespace + "/" + name + " was there before this run, so it is not cancelled");
                return;
            }
        }
        err.println(TerminalText.printable("cancelling " + namespace + "/" + name));
        String trouble;
        try {
            Optional<WorkloadView> cancelled =
                    BackgroundTask.start("cancel", () -> cancelSubmitted(sent)).await(grace);
            cancelled.ifPresent(workload -> err.println(TerminalText.summary(workload)));
            trouble = cancelled.isPresent() ? null : "no answer within " + Durations.format(grace);
        } catch (FederationException | IllegalArgumentException failure) {
            trouble = failure.getMessage();
        }
        if (trouble != null) {
            warnOfLeftover("it could not be cancelled: " + trouble);
        }
    }

    private synchronized Optional<BackgroundTask<WorkloadView>> startSubmission(
            @Nullable WorkloadView before, boolean ends, Supplier<WorkloadView> submit) {
        if (!cancelRequested) {
            earlierRevision = before == null ? 0 : before.revision();
            mayServe = !ends || (before != null && !isIdle(before));
            wasAlreadyRunning = ends && before != null && !hasFinished(before);
            submission = BackgroundTask.start("submit", submit::get);
        }
        return Optional.ofNullable(submission);
    }

    private WorkloadView cancelSubmitted(BackgroundTask<WorkloadView> sent) {
        WorkloadView submitted = sent.await(null).orElseThrow();
        if (submitted.revision() == earlierRevision) {
            TerminalText.warn(
                    err, namespace + "/" + name + " had this content before this run, so it is not cancelled");
            return submitted;
        }
        try {
            return client.cancel(namespace, name, submitted.revision(), mayServe);
        } catch (FederationException refused) {
            if (refused.status() != CONFLICT) {
                throw refused;
            }
            // A 409 means that the workload is serving, has finished, or has a newer revision.
            if (mayServe) {
                TerminalText.warn(err, String.valueOf(refused.getMessage()));
            }
            return client.workload(namespace, name);
        }
    }

    private WaitResult follow(WorkloadView submitted) {
        WorkloadView workload = submitted;
        while (true) {
            Duration poll = workload.phase() == Phase.RUNNING ? POLL_WHILE_RUNNING : POLL_WHILE_STARTING;
            WaitResult result = await(poll);
            workload = result.workload();
            if (workload.revision() != submitted.revision()) {
                throw new IllegalArgumentException("revision " + submitted.revision() + " of " + namespace + "/" + name
                        + " was replaced by revision " + workload.revision());
            }
            if (result.outcome() != Outcome.TIMED_OUT) {
                return result;
            }
            show(workload);
        }
    }

    private WaitResult await(Duration poll) {
        try {
            return client.await(namespace, name, Milestone.DONE, poll);
        } catch (FederationException failure) {
            if (failure.status() != NOT_FOUND) {
                warnOfLeftover("the run may go on");
            }
            throw failure;
        }
    }

    private synchronized void warnOfLeftover(String what) {
        TerminalText.warn(
                err,
                what
                        + (!wasAlreadyRunning && !mayServe
                                ? "; stop it with: fedctl cancel " + name + " -n " + namespace
                                : ""));
    }

    private synchronized void show(WorkloadView workload) {
        String summary = TerminalText.summary(workload);
        if (!cancelRequested && !summary.equals(lastSummary)) {
            lastSummary = summary;
            err.println(summary);
        }
    }

    private static boolean hasFinished(WorkloadView workload) {
        return workload.phase() == Phase.SUCCEEDED || workload.phase() == Phase.FAILED;
    }
}
