package dev.federation.server.core.engine;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Drain;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.EvictionRules;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves workloads out of clusters that are drained or lost. */
public final class EvictionController {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final ClusterRegistry registry;
    private final Duration settlingTime;
    private final Duration timeForSnapshots;

    /** Since when no more than half of the members have been silent; null while more are. */
    private @Nullable Instant majorityHeardSince;

    EvictionController(Fleet fleet, WorkloadCache workloads, ClusterRegistry registry, ControlSettings settings) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.registry = registry;
        this.settlingTime = Collections.min(
                List.of(settings.lostAfter(), settings.staleAfter().multipliedBy(2)));
        this.timeForSnapshots = settings.lostAfter();
    }

    /** Cordons the cluster and evicts its workloads. Call the supplier only after the turn. */
    public Supplier<Drain> drain(String cluster) {
        Member member = fleet.get(cluster);
        registry.register(cluster, Registration::underCordon);
        List<Supplier<Workload>> there = workloads
                .in(member)
                .filter(workload -> workload.idleSince().isEmpty()
                        && (workload.attemptIn(cluster).isPresent() || isStillLeaving(workload, cluster)))
                .<Supplier<Workload>>map(workload -> unsafeToLeave(member, workload)
                                .isPresent()
                        ? () -> workload
                        : workloads.applyAndFollow(workload.id(), new Event.Evicted(cluster, EvictionReason.DRAINED)))
                .toList();
        List<WorkloadKey> setAside = workloads.setAside().in(cluster);
        return () -> describe(
                member,
                there.stream()
                        .map(Supplier::get)
                        .filter(workload -> !setAside.contains(workload.key()))
                        .toList(),
                setAside);
    }

    /** Whether most members are silent, which points to a fault on the server's side. */
    public boolean isFailoverPaused() {
        return fleet.isMostlySilent();
    }

    /**
     * Evicts from lost clusters, and calls off evictions from those that are usable again. To be called when a member
     * has changed, and periodically. After an outage, failover waits for the last agents to return.
     */
    void review(Instant now) {
        majorityHeardSince = isFailoverPaused() ? null : requireNonNullElse(majorityHeardSince, now);
        for (Member member : fleet.all()) {
            // A large fleet's snapshots are built one after another.
            Duration wait = member.isSendingSnapshot() ? timeForSnapshots : settlingTime;
            boolean failingOver =
                    majorityHeardSince != null && !majorityHeardSince.plus(wait).isAfter(now);
            if (failingOver && member.cluster.state() == ClusterState.LOST) {
                workloads.applyToAllIn(member, new Event.Evicted(member.name(), EvictionReason.LOST));
            } else if (member.isReady()) {
                Event usable = new Event.ClusterUsable(
                        member.name(), member.cluster.registration().cordoned());
                List.copyOf(member.evicting()).forEach(id -> workloads.applyIfKnown(id, usable));
            }
        }
    }

    /** A CronJob's last run may keep a copy there long after it was replaced. */
    private static boolean isStillLeaving(Workload workload, String cluster) {
        return workload.existingIn(cluster)
                .filter(attempt -> attempt.removalWaitsFor() != null)
                .isPresent();
    }

    private static Optional<String> unsafeToLeave(Member member, Workload workload) {
        return workload.attemptIn(member.name()).flatMap(attempt -> Rescheduler.unsafeToLeave(member, attempt));
    }

    private static Drain describe(Member member, List<Workload> workloads, List<WorkloadKey> setAside) {
        String cluster = member.name();
        List<Drain.Entry> moving = new ArrayList<>();
        List<Drain.Entry> staying = new ArrayList<>();
        for (Workload workload : workloads) {
            Optional<String> objection = workload.attemptIn(cluster)
                    .filter(attempt -> attempt.eviction() == null)
                    .flatMap(attempt -> EvictionRules.objection(workload, attempt, EvictionReason.DRAINED)
                            .or(() -> Rescheduler.unsafeToLeave(member, attempt)));
            String message = objection.orElse(
                    requireNonNullElse(WorkloadStatus.of(workload).message(), "Its copy there is being removed"));
            (objection.isPresent() ? staying : moving)
                    .add(new Drain.Entry(
                            workload.key().namespace(), workload.key().name(), message));
        }
        setAside.forEach(key -> staying.add(new Drain.Entry(key.namespace(), key.name(), "It is set aside")));
        return new Drain(cluster, true, moving, staying);
    }
}
