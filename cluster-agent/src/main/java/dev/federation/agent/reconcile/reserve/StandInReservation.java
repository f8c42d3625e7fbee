package dev.federation.agent.reconcile.reserve;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.RetryTimer;
import dev.federation.agent.reconcile.shared.WorkerPool;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Room;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The room that one attempt's stand-ins hold, until it is handed over or its deadline releases it. It runs on the loop,
 * and keeps working without an order or a server.
 */
public final class StandInReservation {
    private static final Logger LOG = LoggerFactory.getLogger(StandInReservation.class);

    /** A handover is given up when no further pod was bound for this long. */
    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(30);

    private final AttemptId id;
    private final AgentLoop loop;
    private final WorkerPool workers;
    private final MemberCluster cluster;
    private final ClusterCache cache;
    private final Runnable onExpiry;
    private final HandoverPlanner handover = new HandoverPlanner();
    private final RetryTimer writeRetry;
    private final CoalescedTask reviews;
    private Instant deadline = Instant.MAX;

    private int wanted;
    private long podsBound;
    private boolean madeByThisProcess;
    private boolean reserved;
    private boolean allowed;
    private boolean released;
    private boolean busy;

    private HandoverPlanner.@Nullable Step lastDone;

    public StandInReservation(
            AttemptId id,
            AgentLoop loop,
            WorkerPool workers,
            MemberCluster cluster,
            ClusterCache cache,
            Runnable onExpiry) {
        this.id = id;
        this.loop = loop;
        this.workers = workers;
        this.cluster = cluster;
        this.cache = cache;
        this.onExpiry = onExpiry;
        this.reviews = new CoalescedTask(loop, this::review);
        this.writeRetry = new RetryTimer(loop, this::reviewSoon);
    }

    /** A repeated order never extends the deadline. */
    void reserve(int standIns, Duration within) {
        wanted = standIns;
        if (!allowed) {
            shorten(loop.now().plus(within).plus(Protocol.RESERVATION_LASTS));
        }
    }

    /** To be called before stand-ins are created. Returns the deadline to write on them. */
    public Instant aboutToCreate() {
        madeByThisProcess |= standIns().isEmpty();
        return deadline;
    }

    void allow() {
        if (!allowed && !released) {
            allowed = true;
            deadline = loop.now().plus(HANDOVER_TIMEOUT);
        }
    }

    public boolean isReleased() {
        checkDeadline();
        return released;
    }

    /** Whether the attempt has no stand-in and no pod with our gate left in the cluster. */
    boolean isEmpty() {
        return cache.objectsOf(id).stream().noneMatch(StandInReservation::isStandInOrGatedPod);
    }

    static boolean isStandInOrGatedPod(ObservedObject object) {
        return object instanceof ObservedStandIn || (object instanceof ObservedPod pod && pod.awaitsHandover());
    }

    /** {@code blocker} is why stand-ins are not being created. */
    public Report.Reservation report(boolean created, Report.@Nullable Refusal refusal, @Nullable StatusCause blocker) {
        if (isReleased()) {
            String why = reserved
                    ? "it was not allowed within " + Protocol.RESERVATION_LASTS.toSeconds() + " s of being reserved"
                    : "its stand-ins were not bound in time";
            return new Report.Reservation(id, Room.LAPSED, why);
        }
        if (refusal != null) {
            return new Report.Reservation(id, refusal.everywhere() ? Room.INVALID : Room.REFUSED, refusal.message());
        }
        List<ObservedStandIn> standIns = standIns();
        long bound = standIns.stream().filter(ObservedStandIn::holdsRoom).count();
        if (created && bound >= wanted) {
            return new Report.Reservation(id, Room.RESERVED, null);
        }
        String why = standIns.stream()
                .filter(standIn -> !standIn.holdsRoom())
                .map(ObservedStandIn::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> Optional.ofNullable(blocker))
                .map(StatusCause::message)
                .orElse("the scheduler has not answered");
        return new Report.Reservation(id, Room.SOUGHT, bound + " of " + wanted + " stand-ins are bound: " + why);
    }

    public void reviewSoon() {
        reviews.soon();
    }

    private void review() {
        checkDeadline();
        // No handover for an attempt that is being withdrawn or removed, since its pods should not start.
        boolean mayHelp = cache.problem() == null && !cluster.endingAttempts().contains(id);
        Optional<HandoverPlanner.Step> step = Optional.empty();
        if (released) {
            step = HandoverPlanner.abandon(standIns(), mayHelp ? pods() : List.of());
        } else if (allowed && mayHelp) {
            step = handover.next(standIns(), pods(), loop.now());
            handover.turnEndsAt().ifPresent(reviews::at);
        }
        if (!released) {
            reviews.at(deadline);
        }
        // If the next step equals the last one, the watch has not shown its effect yet.
        if (!busy && writeRetry.isDue()) {
            step.filter(next -> !next.equals(lastDone)).ifPresent(this::start);
        }
    }

    private void checkDeadline() {
        if (released) {
            return;
        }
        if (cache.problem() == null) {
            moveDeadline();
        }
        if (!loop.now().isBefore(deadline)) {
            released = true;
            reviewSoon();
            onExpiry.run();
        }
    }

    private void moveDeadline() {
        List<ObservedStandIn> standIns = standIns();
        // Any object besides stand-ins shows that the attempt was allowed, possibly before a restart.
        if (cache.objectsOf(id).size() > standIns.size()) {
            allow();
        }
        if (allowed) {
            long bound = pods().stream().filter(ObservedPod::bound).count();
            if (bound > podsBound) {
                podsBound = bound;
                deadline = loop.now().plus(HANDOVER_TIMEOUT);
            }
            return;
        }
        standIns.forEach(standIn -> shorten(standIn.releaseBy()));
        if (!reserved && standIns.size() >= wanted && standIns.stream().allMatch(ObservedStandIn::holdsRoom)) {
            reserved = true;
            // The cluster's clock may differ from ours, so it is used only for stand-ins that an earlier process
            // created.
            Instant since = standIns.stream()
                    .map(ObservedStandIn::boundAt)
                    .max(Comparator.naturalOrder())
                    .filter(then -> !madeByThisProcess && then.isBefore(loop.now()))
                    .orElse(loop.now());
            shorten(since.plus(Protocol.RESERVATION_LASTS));
        }
    }

    private void shorten(Instant latest) {
        if (latest.isBefore(deadline)) {
            deadline = latest;
        }
    }

    private void start(HandoverPlanner.Step step) {
        busy = true;
        writeRetry.markStarted();
        workers.run(
                () -> {
                    write(step);
                    return () -> {
                        busy = false;
                        lastDone = step;
                        writeRetry.dueNow();
                        reviewSoon();
                    };
                },
                e -> failed(step, e));
    }

    private void write(HandoverPlanner.Step step) {
        if (step instanceof HandoverPlanner.Nominate nominate) {
            cluster.nominate(nominate.pod(), nominate.node());
        } else if (step instanceof HandoverPlanner.LiftGate lift) {
            cluster.liftGate(lift.pod());
        } else if (step instanceof HandoverPlanner.Release release) {
            release.standIns().forEach(standIn -> cluster.delete(ResourceType.POD, standIn));
        }
    }

    private void failed(HandoverPlanner.Step step, RuntimeException e) {
        busy = false;
        if (step instanceof HandoverPlanner.Nominate
                && e instanceof KubeApiException refusal
                && !refusal.isTransient()) {
            LOG.atWarn()
                    .addKeyValue("workloadId", id.workload())
                    .log("Attempt {} cannot nominate its pods, so others may get their room: {}", id, e.getMessage());
            handover.goOnWithoutNominating();
        } else {
            LOG.atInfo()
                    .addKeyValue("workloadId", id.workload())
                    .log("Attempt {} cannot give up its stand-ins' room, and will try again: {}", id, e.getMessage());
        }
        writeRetry.backOff(Duration.ZERO);
    }

    private List<ObservedStandIn> standIns() {
        return objects(ObservedStandIn.class);
    }

    private List<ObservedPod> pods() {
        return objects(ObservedPod.class);
    }

    private <T extends ObservedObject> List<T> objects(Class<T> type) {
        return cache.objectsOf(id).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .sorted(Comparator.comparing(object -> object.metadata().name()))
                .toList();
    }
}
