package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.Milestone;
import dev.federation.api.client.WaitResult;
import dev.federation.api.client.WaitResult.Outcome;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a manifest, from its submission to its exit code or its cancellation. */
final class Run {
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    /** The end is heard at once; these only bound how late other progress is shown. */
    private static final Duration POLL_WHILE_STARTING = Duration.ofSeconds(1);

    private static final Duration POLL_WHILE_RUNNING = Duration.ofSeconds(5);

    private final FederationClient client;
    private final String namespace;
    private final String name;
    private final OutputStream stdout;
    private final PrintWriter err;
    private @Nullable Task<WorkloadView> submission;
    private boolean ours;
    private boolean abandoned;
    private String shown = "";

    Run(FederationClient client, String namespace, String name, OutputStream stdout, PrintWriter err) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
        this.stdout = stdout;
        this.err = err;
    }

    /** Whether nothing that is there already could be stopped by cancelling what this run submits. */
    boolean isFree(boolean hasServices) {
        try {
            return hasFinished(client.workload(namespace, name)) && !hasServices;
        } catch (FederationException refused) {
            if (refused.status() != NOT_FOUND) {
                throw refused;
            }
            return true;
        }
    }

    /** @param mayCancel whether {@link #abandon} cancels it */
    int perform(boolean mayCancel, Supplier<WorkloadView> submit, Duration logWait) {
        Optional<WorkloadView> submitted;
        try {
            submitted = begin(mayCancel, submit).flatMap(task -> task.await(null));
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
        RunLogs logs = new RunLogs(client, namespace, name, stdout, err);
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
    void abandon(Duration grace) {
        Task<WorkloadView> sent;
        synchronized (this) {
            abandoned = true;
            sent = submission;
            if (sent == null) {
                return;
            }
            if (!ours) {
                Lines.warn(err, namespace + "/" + name + " was there before this run, so it is not cancelled");
                return;
            }
        }
        err.println(Lines.printable("cancelling " + namespace + "/" + name));
        String trouble;
        try {
            Optional<WorkloadView> cancelled =
                    Task.start("cancel", () -> cancel(sent)).await(grace);
            cancelled.ifPresent(workload -> err.println(Lines.summary(workload)));
            trouble = cancelled.isPresent() ? null : "no answer within " + Durations.format(grace);
        } catch (FederationException | IllegalArgumentException failure) {
            trouble = failure.getMessage();
        }
        if (trouble != null) {
            warnOfLeftover("it could not be cancelled: " + trouble);
        }
    }

    private synchronized Optional<Task<WorkloadView>> begin(boolean mayCancel, Supplier<WorkloadView> submit) {
        if (!abandoned) {
            ours = mayCancel;
            submission = Task.start("submit", submit::get);
        }
        return Optional.ofNullable(submission);
    }

    private WorkloadView cancel(Task<WorkloadView> sent) {
        int revision = sent.await(null).orElseThrow().revision();
        try {
            return client.cancel(namespace, name, revision);
        } catch (FederationException refused) {
            if (refused.status() != CONFLICT) {
                throw refused;
            }
            // It has finished, or has been replaced.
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
        Lines.warn(err, what + (ours ? "; stop it with: fedctl cancel " + name + " -n " + namespace : ""));
    }

    private synchronized void show(WorkloadView workload) {
        String summary = Lines.summary(workload);
        if (!abandoned && !summary.equals(shown)) {
            shown = summary;
            err.println(summary);
        }
    }

    private static boolean hasFinished(WorkloadView workload) {
        return workload.phase() == Phase.SUCCEEDED || workload.phase() == Phase.FAILED;
    }
}
