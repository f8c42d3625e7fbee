package dev.federation.server.control;

import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.Impact;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The members' snapshots: applies changes, wakes what they could help, and remembers which are not stored yet. */
public final class Snapshots {
    private final Fleet fleet;
    private final WorkQueue queue;
    private final Set<String> unsaved = new HashSet<>();

    Snapshots(Fleet fleet, WorkQueue queue) {
        this.fleet = fleet;
        this.queue = queue;
    }

    /** Takes in a stored snapshot. It answers reads, but its cluster takes no work until its agent has synced. */
    public void restore(String cluster, ClusterModel model) {
        fleet.get(cluster).cluster.ledger().replace(model);
    }

    /** The clusters whose snapshots have changed since this was last asked. */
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
        member.cluster.ledger().replace(model);
        changed(member, Impact.RULES);
    }

    void apply(Member member, AgentMessage.Delta delta) {
        changed(member, member.cluster.ledger().apply(delta.changed(), delta.removed()));
    }

    private void changed(Member member, Impact impact) {
        if (impact != Impact.NONE) {
            unsaved.add(member.name());
        }
        if (impact == Impact.PODS) {
            queue.wake(member.name(), Rejection.Cause.PEERS);
        } else if (impact == Impact.ROOM) {
            queue.wake(member.name(), Rejection.Cause.NODES, Rejection.Cause.PEERS);
        } else if (impact == Impact.RULES) {
            queue.wakeAll(member.name());
        }
    }
}
