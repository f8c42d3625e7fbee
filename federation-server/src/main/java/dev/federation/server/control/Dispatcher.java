package dev.federation.server.control;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Order;
import dev.federation.server.lifecycle.Workload;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Works out, from what a turn changed, what each agent must be told. Of a workload in doubt, that is nothing. */
final class Dispatcher {
    private final Fleet fleet;
    private final Workloads workloads;
    private final Journal journal;
    private final boolean paused;

    /** The links that have had no orders yet. They are told everything, rather than what changed. */
    private final Set<AgentLink> newLinks = new LinkedHashSet<>();

    /** Those of them that wait for a survey: a paused server's database may be older than the member. */
    private final Set<AgentLink> unsurveyed = new HashSet<>();

    Dispatcher(Fleet fleet, Workloads workloads, Journal journal, boolean paused) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.journal = journal;
        this.paused = paused;
    }

    void opened(AgentLink link) {
        newLinks.add(link);
        if (paused) {
            unsurveyed.add(link);
        }
    }

    boolean awaitsSurvey(Member member) {
        return unsurveyed.contains(member.link);
    }

    void surveyed(Member member) {
        unsurveyed.remove(member.link);
    }

    void dispatch(List<WorkloadChange> changes) {
        changes.stream()
                .filter(change -> change.after().doubt() == null)
                .forEach(change -> change.after().presences().forEach(attempt -> dispatch(change, attempt)));
        unsurveyed.removeIf(link -> fleet.find(link.cluster())
                .filter(member -> link.equals(member.link))
                .isEmpty());
        for (AgentLink link : newLinks) {
            fleet.find(link.cluster())
                    .filter(member -> link.equals(member.link) && !awaitsSurvey(member))
                    .ifPresent(member -> {
                        workloads
                                .in(member)
                                .filter(workload -> workload.doubt() == null)
                                .forEach(workload -> journal.deliver(() -> link.order(workload)));
                        journal.deliver(() -> link.send(new ServerMessage.OrdersComplete()));
                    });
        }
        newLinks.retainAll(unsurveyed);
    }

    private void dispatch(WorkloadChange change, Attempt is) {
        Workload workload = change.after();
        Attempt was = Optional.ofNullable(change.before())
                .filter(before -> before.doubt() == null)
                .flatMap(before -> before.presenceIn(is.cluster()))
                .filter(earlier -> earlier.number() == is.number())
                .orElse(null);
        if (is.goal() == Order.Goal.HOLD || (was != null && !was.takesRoom())) {
            return;
        }
        if (change.gone()) {
            // Deleted without waiting. If the agent does not hear this, the objects stay. Its answer is met by Forget.
            tell(is, link -> link.send(Orders.remove(workload, is)));
        } else if (was == null || is.order().differsFrom(was.order())) {
            tell(is, link -> link.order(workload));
        } else if (!was.sighting().created().equals(is.sighting().created())) {
            tell(
                    is,
                    link -> link.send(new ServerMessage.Stored(
                            new AttemptId(workload.id(), is.number()),
                            is.sighting().created())));
        }
    }

    private void tell(Attempt attempt, Consumer<AgentLink> message) {
        fleet.find(attempt.cluster())
                .map(member -> member.link)
                .filter(link -> !newLinks.contains(link))
                .ifPresent(link -> journal.deliver(() -> message.accept(link)));
    }
}
