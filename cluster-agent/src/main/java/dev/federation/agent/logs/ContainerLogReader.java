package dev.federation.agent.logs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.cache.ObservedContainer;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.Backoff;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads one container's log across its restarts. Each run is followed while it lasts. When it has ended it is read once
 * more from the stored position, because only that read is sure to reach the end.
 */
final class ContainerLogReader {
    /**
     * How long reading a log may fail before a notice says so. The log is then given up if its container has ended. A
     * new EKS node runs pods for over a minute before it has the certificate to serve their logs.
     */
    static final Duration UNREADABLE_AFTER = Duration.ofMinutes(2);

    /** A stream ends a moment before the pod's status says why. */
    private static final Duration STATUS_LAG = Duration.ofSeconds(3);

    private static final String ROTATED = "lines may be missing here: the node has rotated the log";

    /** How often a running container is polled when there is no free slot to follow it. */
    static final Duration POLL_EVERY = Duration.ofSeconds(5);

    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(5);
    private static final Duration QUIET = Duration.ofMillis(200);
    private static final Duration QUIET_AFTER_END = Duration.ofSeconds(2);
    private static final Duration STALLED_READ = Duration.ofSeconds(30);
    private static final Duration STALLED_FOLLOW = Duration.ofMinutes(5);
    /** Standard output and error are stamped before they are merged, so a later line may bear an earlier time. */
    private static final Duration TIMESTAMP_SKEW = Duration.ofSeconds(2);

    private static final byte[] NOTHING = {};

    /** What the readers of one attempt's containers share. */
    record Context(
            AgentLoop loop,
            String namespace,
            BiFunction<PodLogQuery, KubeApi.LogListener, KubeApi.LogStream> openStream,
            LogBatch batch,
            RequestSlots follows,
            RequestSlots reads,
            Runnable changed) {}

    private enum Mode {
        FOLLOW,
        POLL,
        LAST
    }

    private enum Failure {
        TRANSIENT,
        /** The node answered, and does not have the log. */
        NOT_FOUND,
        /** Waiting will not help: the agent may not read logs, or the node has no address and so no kubelet to ask. */
        PERMANENT;

        static Failure of(KubeApiException failure) {
            if (failure.code() == 403 || failure.getMessage().contains("no preferred addresses found")) {
                return PERMANENT;
            }
            return failure.code() == 400 || failure.notFound() ? NOT_FOUND : TRANSIENT;
        }
    }

    private final Context context;
    private final Backoff backoff;
    private LogPosition position;
    private ObservedContainer container;
    private boolean podFinished;
    private boolean podGone;
    private boolean concluded;
    private boolean cutOff;
    private @Nullable OpenLogRequest openRequest;
    private Mode mode = Mode.FOLLOW;
    /** The parser of the last response that had any bytes. It may hold an unfinished line. */
    private LogLineParser parser;

    private LogStartCheck start = new LogStartCheck();
    private Instant askedAt = Instant.EPOCH;
    private Instant notBefore = Instant.EPOCH;
    private @Nullable Instant failingSince;
    /** Whether a followed stream of this run ended by itself, so that probably no line is missing. */
    private boolean followedToEnd;

    private boolean caughtUp;

    ContainerLogReader(Context context, LogPosition position, ObservedContainer container) {
        this.context = context;
        this.position = position;
        this.container = container;
        this.parser = new LogLineParser(position, false);
        this.backoff = new Backoff(
                Duration.ofMillis(400), Duration.ofSeconds(5), context.loop().random());
    }

    String podUid() {
        return position.podUid();
    }

    void update(ObservedContainer now, boolean finished) {
        if (!now.equals(container) || finished != podFinished) {
            notBefore = Instant.EPOCH;
        }
        container = now;
        podFinished = finished;
    }

    void podGone() {
        podGone = true;
    }

    /**
     * A stream also ends when the API server goes down. While no status can confirm the container's end, that stream
     * does not count as followed to the end.
     */
    void watchesBroken() {
        followedToEnd &= hasEnded();
    }

    /** The attempt's work is over. With {@code cut}, a container that still runs counts as ended. */
    void conclude(boolean cut) {
        if (!concluded || cut != cutOff) {
            notBefore = Instant.EPOCH;
        }
        concluded = true;
        cutOff = cut;
    }

    /** Whether there is nothing to do until the container starts again. */
    boolean isDrained() {
        return position.state() == LogPosition.State.GONE || (!podGone && run() > container.restarts());
    }

    boolean isCaughtUp() {
        return isDrained() || (caughtUp && !hasEnded());
    }

    /**
     * Whether this is an ended init container with unread lines. The pod's later containers wait, to keep the order.
     */
    boolean comesFirst() {
        return container.init() && hasEnded() && !isDrained();
    }

    void review() {
        if (openRequest != null) {
            checkForStall(openRequest);
        }
        if (openRequest != null || isDrained()) {
            return;
        }
        if (podGone) {
            // No further read, because another pod may have this name by now.
            boolean whole = run() > container.restarts() || (followedToEnd && run() == container.restarts());
            if (whole && run() == container.restarts()) {
                emit(parser.rest());
                noticeIfStartMissing(null);
            }
            finish(whole ? null : "the log may be incomplete: its pod is gone", LogPosition.State.GONE);
        } else if (!now().isBefore(notBefore)) {
            skipLostRuns();
            read();
        }
    }

    void close() {
        if (openRequest != null) {
            openRequest.close();
            openRequest = null;
        }
    }

    private int run() {
        return position.run() + (position.state() == LogPosition.State.DRAINED ? 1 : 0);
    }

    private boolean hasEnded() {
        return run() < container.restarts()
                || container.state() != ObservedContainer.State.RUNNING
                || podFinished
                || podGone
                || cutOff;
    }

    private void checkForStall(OpenLogRequest current) {
        if (!current.isOpen()) {
            if (current.silentFor(ANSWER_WITHIN)) {
                failingSince = requireNonNullElse(failingSince, askedAt);
                failed("no answer within " + ANSWER_WITHIN.toSeconds() + "s", Failure.TRANSIENT);
            }
        } else if (mode != Mode.FOLLOW) {
            if (current.silentFor(STALLED_READ)) {
                failed("nothing came for " + STALLED_READ.toSeconds() + "s", Failure.TRANSIENT);
            }
        } else if ((cutOff && !podGone) || current.silentFor(hasEnded() ? QUIET_AFTER_END : STALLED_FOLLOW)) {
            noteIfStillEmpty();
            close();
        } else if (current.silentFor(QUIET)) {
            caughtUp = true;
            failingSince = null;
        }
    }

    /**
     * Skips the runs that the kubelet no longer serves. It serves a container's latest run, and also the one before
     * unless the container is backing off.
     */
    private void skipLostRuns() {
        int oldest = container.restarts() - (container.state() == ObservedContainer.State.BACKING_OFF ? 0 : 1);
        int lost = oldest - run() - (followedToEnd ? 1 : 0);
        if (run() < oldest) {
            finish(
                    lost == 0 ? null : "the node no longer has the log of " + lost + " earlier run(s)",
                    LogPosition.State.DRAINED);
            move(NOTHING, oldest - 1, LogPosition.State.DRAINED);
        }
    }

    private void read() {
        boolean follow = !hasEnded() && context.follows().take();
        if (!follow && !context.reads().take()) {
            return;
        }
        if (hasEnded() && mode != Mode.LAST) {
            failingSince = null; // The last read gets the full time to succeed, however long earlier reads have failed.
        }
        mode = follow ? Mode.FOLLOW : hasEnded() ? Mode.LAST : Mode.POLL;
        LogLineParser response = new LogLineParser(position, hasLinesOfRun());
        askedAt = now();
        Instant at = position.at();
        PodLogQuery query = new PodLogQuery(
                context.namespace(),
                position.pod(),
                position.container(),
                at == null ? null : at.minus(TIMESTAMP_SKEW),
                run() < container.restarts(),
                follow);
        openRequest = new OpenLogRequest(
                context.loop(),
                context.batch(),
                follow ? context.follows() : context.reads(),
                bytes -> take(response, bytes),
                failure -> ended(response, failure));
        openRequest.start(listener -> context.openStream().apply(query, listener));
    }

    private void take(LogLineParser response, byte[] bytes) {
        parser = response;
        emit(parser.take(bytes));
    }

    private void emit(byte[] text) {
        if (parser.takeGap()) {
            addNotice(ROTATED);
        }
        if (text.length > 0) {
            noticeIfStartMissing(parser.first());
            move(text, run(), LogPosition.State.OPEN);
            caughtUp |= requireNonNull(parser.highest()).isAfter(askedAt);
            followedToEnd = false;
            failingSince = null;
            backoff.reset();
        }
    }

    private void ended(LogLineParser response, Optional<KubeApiException> failure) {
        openRequest = null;
        Optional<String> problem = failure.map(KubeApiException::getMessage).or(response::kubeletError);
        if (problem.isPresent()) {
            failed(problem.get(), failure.map(Failure::of).orElse(Failure.NOT_FOUND));
        } else if (mode == Mode.LAST) {
            emit(parser.rest());
            if (response.lacksPosition() && !followedToEnd) {
                addNotice(ROTATED);
            } else if (response.first() == null) {
                noticeIfStartMissing(null);
            }
            finish(
                    container.state() == ObservedContainer.State.RUNNING
                                    && run() == container.restarts()
                                    && !podFinished
                            ? "the container was still running when its log was closed"
                            : null,
                    LogPosition.State.DRAINED);
        } else {
            noteIfStillEmpty();
            caughtUp = true;
            failingSince = null;
            followedToEnd = mode == Mode.FOLLOW;
            notBefore = hasEnded() ? Instant.EPOCH : now().plus(followedToEnd ? STATUS_LAG : POLL_EVERY);
        }
        context.changed().run();
    }

    private void failed(String why, Failure failure) {
        close();
        failingSince = requireNonNullElse(failingSince, now());
        notBefore = now().plus(backoff.next());
        // If the container still runs, the earlier stream was cut off and did not reach the end.
        followedToEnd &= mode == Mode.LAST;
        if (followedToEnd && failure == Failure.NOT_FOUND) {
            finish(null, LogPosition.State.DRAINED);
        } else if (failure == Failure.PERMANENT || !now().isBefore(failingSince.plus(UNREADABLE_AFTER))) {
            if (position.state() != LogPosition.State.UNREADABLE) {
                move(LogText.remark("the log cannot be read: " + why), run(), LogPosition.State.UNREADABLE);
            }
            caughtUp = true;
            if (mode == Mode.LAST || (concluded && failure == Failure.PERMANENT)) {
                finish(null, LogPosition.State.DRAINED);
            }
        }
    }

    private boolean hasLinesOfRun() {
        Instant at = position.at();
        Instant startedAt = startedAt();
        // A run that could not be read still has the timestamp of the run before it.
        return position.run() == run()
                && at != null
                && (position.state() != LogPosition.State.UNREADABLE || startedAt == null || !at.isBefore(startedAt));
    }

    private @Nullable Instant startedAt() {
        return run() < container.restarts() ? container.previousStartedAt() : container.startedAt();
    }

    private void noteIfStillEmpty() {
        if (start.isInTime(askedAt, startedAt())) {
            start.stillEmpty(mode == Mode.FOLLOW ? now() : askedAt);
        }
    }

    private void noticeIfStartMissing(@Nullable Instant firstLineAt) {
        if (!hasLinesOfRun() && start.mayHaveMissedStart(askedAt, startedAt(), firstLineAt)) {
            addNotice("earlier lines may be missing: the log was first read late, and a node serves"
                    + " only its newest file");
        }
    }

    private void finish(@Nullable String notice, LogPosition.State state) {
        emit(parser.rest());
        if (notice != null && position.state() != LogPosition.State.UNREADABLE) {
            addNotice(notice);
        }
        move(NOTHING, run(), state);
        start = new LogStartCheck();
        followedToEnd = false;
        caughtUp = false;
        failingSince = null;
        notBefore = Instant.EPOCH;
        backoff.reset();
    }

    private void addNotice(String text) {
        context.batch().add(LogText.remark(text), position);
    }

    private void move(byte[] text, int run, LogPosition.State state) {
        position = new LogPosition(
                position.podUid(),
                position.pod(),
                position.container(),
                run,
                parser.highest(),
                parser.sinceHighest(),
                state);
        context.batch().add(text, position);
    }

    private Instant now() {
        return context.loop().now();
    }
}
