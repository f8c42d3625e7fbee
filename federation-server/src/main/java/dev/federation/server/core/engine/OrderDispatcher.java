package dev.federation.server.core.engine;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.CommitNumbers;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.journal.WorkloadDelivery;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.restore.RestoreDetector;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Works out, from what a turn changed, what each agent must be told. No order is sent for a workload that is held after
 * a restore.
 */
final class OrderDispatcher {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final Journal journal;
    private final CommitNumbers numbers;
    private final RestoreDetector detector;

    /** The links that have had no orders yet. They are told everything, rather than what changed. */
    private final Set<AgentLink> newLinks = new LinkedHashSet<>();

    /** The links that have been told the number of this turn's commit. */
    private final Set<AgentLink> numbered = new HashSet<>();

    OrderDispatcher(
            Fleet fleet, WorkloadCache workloads, Journal journal, CommitNumbers numbers, RestoreDetector detector) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.journal = journal;
        this.numbers = numbers;
        this.detector = detector;
    }

    void opened(AgentLink link) {
        newLinks.add(link);
    }

    /** A ready cluster that has had no orders has reported on no attempt, so a deadline must treat it as unseen. */
    Optional<Event> asUnreported(String cluster) {
        return fleet.find(cluster)
                .filter(member -> member.isReady() && newLinks.contains(member.link()))
                .map(member -> new Event.ClusterUnseen(cluster, member.lastSeen()));
    }

    /**
     * An agent that has yet to vouch for the database gets no commit number. Otherwise it would present that number on
     * its next connection, and so hide a restore.
     */
    void acknowledgeHeartbeat(Member member, AgentLink link) {
        boolean vouched = detector.hasVouched(member);
        journal.deliver(() -> link.send(new ServerMessage.HeartbeatAck(vouched ? numbers.last() : 0, false)));
    }

    void dispatch(List<WorkloadChange> changes) {
        for (WorkloadChange change : changes) {
            if (!change.after().isOnHold()) {
                dispatch(change);
            } else if (change.before() != null && !change.before().isOnHold()) {
                revokeOrders(requireNonNull(change.before()));
            }
        }
        for (AgentLink link : List.copyOf(newLinks)) {
            Optional<Member> member = fleet.find(link.cluster()).filter(found -> link.equals(found.link()));
            if (member.isEmpty()) {
                newLinks.remove(link);
            } else if (!detector.isWaiting() && detector.hasVouched(member.get())) {
                newLinks.remove(link);
                workloads
                        .in(member.get())
                        .filter(workload -> !workload.isOnHold())
                        .forEach(workload ->
                                deliver(link, new WorkloadDelivery(workload.key(), () -> link.order(workload))));
                deliver(link, () -> link.send(new ServerMessage.OrdersComplete()));
            }
        }
        numbered.clear();
    }

    /**
     * A restore may be noticed after some agents have had the backup's orders. If they kept those, they would go on
     * putting the objects back, and refuse to delete them as strays.
     */
    private void revokeOrders(Workload workload) {
        for (Attempt attempt : workload.existing()) {
            if (attempt.goal() != Order.Goal.HOLD) {
                AttemptId id = new AttemptId(workload.id(), attempt.number());
                tell(workload, attempt, link -> link.send(new ServerMessage.Forget(id)));
            }
        }
    }

    private void dispatch(WorkloadChange change) {
        Runnable orders = () -> change.after().existing().forEach(attempt -> dispatch(change, attempt));
        if (change.gone()) {
            WorkloadFailure.blame(change.after().key(), orders);
        } else {
            workloads.setAside().guard(change.after().id(), orders);
        }
    }

    private void dispatch(WorkloadChange change, Attempt is) {
        Workload workload = change.after();
        Attempt was = Optional.ofNullable(change.before())
                .filter(before -> !before.isOnHold())
                .flatMap(before -> before.existingIn(is.cluster()))
                .filter(earlier -> earlier.number() == is.number())
                .orElse(null);
        if (is.goal() == Order.Goal.HOLD || (was != null && !was.takesRoom())) {
            return;
        }
        if (change.gone()) {
            // Deleted without waiting. If the agent does not hear this, the objects stay. Its report gets a Forget.
            tell(workload, is, link -> link.send(OrderMessages.remove(workload, is)));
        } else if (was == null || is.orderDiffersFrom(was)) {
            tell(workload, is, link -> link.order(workload));
        } else if (!requireNonNull(change.before())
                .runs()
                .createdBy(was)
                .equals(workload.runs().createdBy(is))) {
            tell(
                    workload,
                    is,
                    link -> link.send(new ServerMessage.Stored(
                            new AttemptId(workload.id(), is.number()),
                            workload.runs().createdBy(is))));
        }
    }

    private void tell(Workload workload, Attempt attempt, Consumer<AgentLink> message) {
        fleet.find(attempt.cluster())
                .map(member -> member.link())
                .filter(link -> !newLinks.contains(link))
                .ifPresent(link -> deliver(link, new WorkloadDelivery(workload.key(), () -> message.accept(link))));
    }

    /** The commit's number goes first, so that no agent acts on a commit that it could not name later. */
    private void deliver(AgentLink link, Runnable order) {
        if (numbered.add(link)) {
            journal.deliver(() -> link.send(new ServerMessage.HeartbeatAck(numbers.last(), true)));
        }
        journal.deliver(order);
    }
}
