package dev.federation.server.core.journal;

import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.WorkloadKey;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of a turn. Removals come before the rest, since a name may be removed and used again in one turn.
 *
 * @param commit null if nothing is to be stored
 * @param restoreEvidence what showed that the database was restored, if this turn noticed it
 * @param deliveries messages to agents, to run in order, and only once the rest is committed
 */
public record TurnChanges(
        @Nullable Commit commit,
        @Nullable String restoreEvidence,
        Set<String> unregistered,
        List<Registration> registered,
        List<MemberStatus> memberStatuses,
        Set<CheckDefinition.Key> undefined,
        List<CheckDefinition> defined,
        List<NamespaceTerms> namespaces,
        List<WorkloadChange> workloads,
        List<SetAsideChange> setAside,
        List<MetricEvent> metricEvents,
        List<Runnable> deliveries) {
    public boolean needsCommit() {
        return commit != null;
    }

    /** The names of the workloads whose rows this turn writes. */
    public List<WorkloadKey> workloadKeys() {
        return Stream.concat(
                        workloads.stream().map(change -> change.after().key()),
                        setAside.stream().map(SetAsideChange::key))
                .distinct()
                .toList();
    }

    /** The same commit, without the rows and messages of the workloads that {@code dropped} selects. */
    public TurnChanges without(Predicate<WorkloadKey> dropped) {
        return replacing(dropped, List.of());
    }

    TurnChanges replacing(Predicate<WorkloadKey> dropped, List<SetAsideChange> added) {
        return new TurnChanges(
                commit,
                restoreEvidence,
                unregistered,
                registered,
                memberStatuses,
                undefined,
                defined,
                namespaces,
                workloads.stream()
                        .filter(change -> !dropped.test(change.after().key()))
                        .toList(),
                Stream.concat(setAside.stream().filter(change -> !dropped.test(change.key())), added.stream())
                        .toList(),
                metricEvents,
                deliveries.stream()
                        .filter(any -> !(any instanceof WorkloadDelivery delivery && dropped.test(delivery.key())))
                        .toList());
    }
}
