package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.loop.Wakeup;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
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
 * The room that one attempt's stand-ins hold, until it is handed over or its deadline releases it. It lives on the loop
 * and needs neither an order nor the server.
 */
final class Reservation {
    private static final Logger LOG = LoggerFactory.getLogger(Reservation.class);

    /** A handover is given up when no further pod was bound for this long. */
    private static final Duration HANDOVER_STALLS = Duration.ofSeconds(30);

    private final AttemptId id;
    private final Loop loop;
    private final Workers workers;
    private final Site site;
    private final Inventory inventory;
    private final Runnable lapsed;
    private final Handover handover = new Handover();
    private final Retry writing;
    private final Wakeup reviews;
    private Instant deadline = Instant.MAX;

    private int wanted;
    private long podsBound;
    private boolean madeByThisProcess;
    private boolean reserved;
    private boolean allowed;
    private boolean released;
    private boolean busy;

    private Handover.@Nullable Step lastDone;

    Reservation(AttemptId id, Loop loop, Workers workers, Site site, Inventory inventory, Runnable lapsed) {
        this.id = id;
        this.loop = loop;
        this.workers = workers;
        this.site = site;
        this.inventory = inventory;
        this.lapsed = lapsed;
        this.reviews = new Wakeup(loop, this::review);
        this.writing = new Retry(loop, this::reviewSoon);
    }

    /** An order that is stated again moves no deadline back. */
    void seek(int standIns, Duration within) {
        wanted = standIns;
        if (!allowed) {
            shorten(loop.now().plus(within).plus(Protocol.RESERVATION_LASTS));
        }
    }

    /** To be called before stand-ins are created. Returns the deadline to write on them. */
    Instant aboutToCreate() {
        madeByThisProcess |= standIns().isEmpty();
        return deadline;
    }

    void allow() {
        if (!allowed && !released) {
            allowed = true;
            deadline = loop.now().plus(HANDOVER_STALLS);
        }
    }

    boolean isReleased() {
        keepTime();
        return released;
    }

    /** Whether neither a stand-in nor a gate is left in the cluster. */
    boolean isEmpty() {
        return inventory.objectsOf(id).stream().noneMatch(Reservation::concerns);
    }

    static boolean concerns(Seen object) {
        return object instanceof SeenStandIn || (object instanceof SeenPod pod && pod.awaitsHandover());
    }

    /** The hindrance is why stand-ins are not being created. */
    Report.Reservation report(boolean created, Report.@Nullable Refusal refusal, @Nullable Cause hindrance) {
        if (isReleased()) {
            String why = reserved
                    ? "it was not allowed within " + Protocol.RESERVATION_LASTS.toSeconds() + " s of being reserved"
                    : "its stand-ins were not bound in time";
            return new Report.Reservation(id, Room.LAPSED, why);
        }
        if (refusal != null) {
            return new Report.Reservation(id, refusal.everywhere() ? Room.INVALID : Room.REFUSED, refusal.message());
        }
        List<SeenStandIn> standIns = standIns();
        long bound = standIns.stream().filter(SeenStandIn::holdsRoom).count();
        if (created && bound >= wanted) {
            return new Report.Reservation(id, Room.RESERVED, null);
        }
        String why = standIns.stream()
                .filter(standIn -> !standIn.holdsRoom())
                .map(SeenStandIn::trouble)
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> Optional.ofNullable(hindrance))
                .map(Cause::message)
                .orElse("the scheduler has not answered");
        return new Report.Reservation(id, Room.SOUGHT, bound + " of " + wanted + " stand-ins are bound: " + why);
    }

    void reviewSoon() {
        reviews.soon();
    }

    private void review() {
        keepTime();
        // The pods of an attempt that is being taken back get no help in starting.
        boolean mayHelp = inventory.problem() == null && !site.leaving().contains(id);
        Optional<Handover.Step> step = Optional.empty();
        if (released) {
            step = Handover.abandon(standIns(), mayHelp ? pods() : List.of());
        } else if (allowed && mayHelp) {
            step = handover.next(standIns(), pods(), loop.now());
            handover.turnEndsAt().ifPresent(reviews::at);
        }
        if (!released) {
            reviews.at(deadline);
        }
        // The same step again means that the watch is yet to show its effect.
        if (!busy && writing.isDue()) {
            step.filter(next -> !next.equals(lastDone)).ifPresent(this::start);
        }
    }

    private void keepTime() {
        if (released) {
            return;
        }
        if (inventory.problem() == null) {
            moveDeadline();
        }
        if (!loop.now().isBefore(deadline)) {
            released = true;
            reviewSoon();
            lapsed.run();
        }
    }

    private void moveDeadline() {
        List<SeenStandIn> standIns = standIns();
        // Only an attempt that was allowed has anything else in the cluster.
        if (inventory.objectsOf(id).size() > standIns.size()) {
            allow();
        }
        if (allowed) {
            long bound = pods().stream().filter(SeenPod::bound).count();
            if (bound > podsBound) {
                podsBound = bound;
                deadline = loop.now().plus(HANDOVER_STALLS);
            }
            return;
        }
        standIns.forEach(standIn -> shorten(standIn.releaseBy()));
        if (!reserved && standIns.size() >= wanted && standIns.stream().allMatch(SeenStandIn::holdsRoom)) {
            reserved = true;
            // The cluster's clock may differ from ours, so it is asked only about what happened before our time.
            Instant since = standIns.stream()
                    .map(SeenStandIn::boundAt)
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

    private void start(Handover.Step step) {
        busy = true;
        writing.take();
        workers.run(
                () -> {
                    write(step);
                    return () -> {
                        busy = false;
                        lastDone = step;
                        writing.now();
                        reviewSoon();
                    };
                },
                e -> failed(step, e));
    }

    private void write(Handover.Step step) {
        if (step instanceof Handover.Nominate nominate) {
            site.nominate(nominate.pod(), nominate.node());
        } else if (step instanceof Handover.LiftGate lift) {
            site.liftGate(lift.pod());
        } else if (step instanceof Handover.Release release) {
            release.standIns().forEach(standIn -> site.delete(ResourceType.POD, standIn));
        }
    }

    private void failed(Handover.Step step, RuntimeException e) {
        busy = false;
        if (step instanceof Handover.Nominate && e instanceof MemberException refusal && !refusal.passing()) {
            LOG.atWarn()
                    .addKeyValue("workloadId", id.workload())
                    .log("Attempt {} cannot nominate its pods, so others may get their room: {}", id, e.getMessage());
            handover.goOnWithoutNominating();
        } else {
            LOG.atInfo()
                    .addKeyValue("workloadId", id.workload())
                    .log("Attempt {} cannot give up its stand-ins' room, and will try again: {}", id, e.getMessage());
        }
        writing.later(Duration.ZERO);
    }

    private List<SeenStandIn> standIns() {
        return objects(SeenStandIn.class);
    }

    private List<SeenPod> pods() {
        return objects(SeenPod.class);
    }

    private <T extends Seen> List<T> objects(Class<T> type) {
        return inventory.objectsOf(id).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .sorted(Comparator.comparing(object -> object.metadata().name()))
                .toList();
    }
}
