package dev.federation.server.core.engine;

import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Remains;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.fleet.MemberMetrics;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Registers, shows and removes members. */
public final class ClusterRegistry {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final MemberLiveness liveness;
    private final ClusterSnapshots snapshots;
    private final SchedulingQueue queue;
    private final Journal journal;
    private final ControlSettings settings;
    private final InstantSource clock;

    /** A cluster after its registration, and whether it is new. */
    public record Registered(ClusterView cluster, boolean created) {}

    ClusterRegistry(
            Fleet fleet,
            WorkloadCache workloads,
            MemberLiveness liveness,
            ClusterSnapshots snapshots,
            SchedulingQueue queue,
            Journal journal,
            ControlSettings settings,
            InstantSource clock) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.liveness = liveness;
        this.snapshots = snapshots;
        this.queue = queue;
        this.journal = journal;
        this.settings = settings;
        this.clock = clock;
    }

    public void restore(Registration registration, MemberStatus status) {
        fleet.add(new Member(registration, status, clock.instant(), settings));
    }

    /** Changes the cluster's registration, starting from a plain one if it is new. What is placed there stays. */
    public Registered register(String name, UnaryOperator<Registration> change) {
        Optional<Member> known = fleet.find(name);
        Registration registration =
                change.apply(known.map(member -> member.cluster.registration()).orElse(Registration.plain(name)));
        journal.changing();
        if (known.isEmpty()) {
            restore(registration, MemberStatus.unknown(name));
        }
        Member member = fleet.get(name);
        member.cluster.register(registration);
        journal.registered(registration);
        liveness.notifyOfLabels(member);
        workloads.releaseExcludedCandidates(member);
        queue.wakeAll(name);
        return new Registered(view(name), known.isEmpty());
    }

    /** Gives a cluster without an agent a snapshot from a dump, so that placements can be explained against it. */
    public ClusterView loadDump(String name, ClusterModel model) {
        Member member = fleet.get(name);
        if (member.link() != null || !member.workloads().isEmpty()) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Cluster " + name + (member.link() != null ? " has an agent" : " holds workloads")
                            + "; load the dump into a cluster registered for it");
        }
        journal.changing();
        member.becomeOffline();
        snapshots.replace(member, model);
        journal.statusChanged(member);
        return view(name);
    }

    public ClusterView view(String name) {
        return fleet.get(name).view(fleet.isMostlySilent());
    }

    /** In the order of their names. */
    public List<ClusterView> viewsAfter(String name, int limit) {
        boolean failoverPaused = fleet.isMostlySilent();
        return fleet.after(name).stream()
                .limit(limit)
                .map(member -> member.view(failoverPaused))
                .toList();
    }

    public List<MemberMetrics> metrics() {
        Instant now = clock.instant();
        return fleet.all().stream().map(member -> member.metrics(now)).toList();
    }

    /** Nothing in the cluster is deleted. With {@code force}, the workloads that have not finished there fail. */
    public Remains unregister(String name, boolean force) {
        Member member = fleet.get(name);
        List<String> busy = Stream.concat(
                        workloads
                                .in(member)
                                .filter(workload -> workload.idleSince().isEmpty())
                                .map(Workload::key),
                        workloads.setAside().in(name).stream())
                .map(WorkloadKey::toString)
                .toList();
        if (!force && !busy.isEmpty()) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Cluster " + name + " still holds " + RejectionSummary.some(busy)
                            + "; delete them first, or pass force=true to leave them there");
        }
        Remains remains = new Remains(workloads
                .in(member)
                .flatMap(workload -> remnants(workload, name))
                .toList());
        journal.changing();
        workloads.clusterRemoved(member);
        liveness.hangUp(member, "Cluster " + name + " was removed from the federation");
        snapshots.stopCountingPods(member);
        fleet.remove(member);
        journal.unregistered(member);
        queue.wakeAll(name);
        return remains;
    }

    /**
     * The workload's objects that may remain in the cluster. A hold has created none, and a candidate has created only
     * stand-in pods, which end by themselves.
     */
    private static Stream<Remains.Remnant> remnants(Workload workload, String cluster) {
        return workload.existingIn(cluster).stream()
                .filter(attempt -> attempt.mayRun() || attempt.goal() == Order.Goal.REMOVE)
                .flatMap(attempt -> attempt.objects().stream())
                .map(NamedObject::ref)
                .filter(ref -> !ref.isNamespace())
                .map(ref -> new Remains.Remnant(
                        workload.key().namespace(),
                        ref.apiVersion(),
                        ref.kind(),
                        ref.name(),
                        workload.key().name()));
    }
}
