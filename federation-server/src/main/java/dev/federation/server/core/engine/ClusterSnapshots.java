package dev.federation.server.core.engine;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.BoundPodCounter;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.model.ChangeImpact;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The members' snapshots: applies changes, wakes the queued workloads that they could help, and remembers which are not
 * stored yet.
 */
public final class ClusterSnapshots {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final SchedulingQueue queue;
    private final BoundPodCounter boundPods;
    private final Set<String> unsaved = new HashSet<>();

    ClusterSnapshots(Fleet fleet, WorkloadCache workloads, SchedulingQueue queue, BoundPodCounter boundPods) {
        this.boundPods = boundPods;
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
    }

    /** Takes in a stored snapshot. It answers reads, but its cluster takes no work until its agent has synced. */
    public void restore(String cluster, ClusterModel model) {
        Member member = fleet.get(cluster);
        boundPods.forget(member);
        member.cluster.ledger().replace(model);
        if (member.cluster.state() != ClusterState.LOST) {
            boundPods.countAll(member);
        }
    }

    /** The clusters whose snapshots have changed since the last call. */
    public Set<String> takeUnsaved() {
        Set<String> clusters = Set.copyOf(unsaved);
        unsaved.clear();
        return clusters;
    }

    /** A copy that another thread may keep; empty if the cluster is gone. */
    public Optional<List<Fact>> copy(String cluster) {
        return fleet.find(cluster).map(member -> member.cluster.ledger().model().facts());
    }

    void replace(Member member, ClusterModel model) {
        boundPods.forget(member);
        member.cluster.ledger().replace(model);
        boundPods.countAll(member);
        workloads.chargeAgain(member);
        changed(member, ChangeImpact.RULES);
    }

    /** The member is lost, or has been removed. */
    void stopCountingPods(Member member) {
        boundPods.forget(member);
    }

    void apply(Member member, AgentMessage.Delta delta) {
        changed(
                member,
                boundPods.across(member, delta, () -> member.cluster.ledger().apply(delta.changed(), delta.removed())));
        if (Stream.concat(delta.changed().stream().map(Fact::key), delta.removed().stream())
                .anyMatch(key -> key.kind().equals(LimitRangeFact.KIND))) {
            workloads.chargeAgain(member);
        }
    }

    private void changed(Member member, ChangeImpact impact) {
        if (impact != ChangeImpact.NONE) {
            unsaved.add(member.name());
        }
        if (impact == ChangeImpact.PODS) {
            queue.wake(member.name(), Rejection.Cause.PEERS);
        } else if (impact == ChangeImpact.ROOM) {
            queue.wake(member.name(), Rejection.Cause.NODES, Rejection.Cause.PEERS);
        } else if (impact == ChangeImpact.RULES) {
            queue.wakeAll(member.name());
        }
    }
}
