package dev.federation.server.core.journal;

import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import java.util.List;
import java.util.Set;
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
}
