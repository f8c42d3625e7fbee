package dev.federation.server.control;

import dev.federation.server.scheduling.fleet.Registration;
import dev.federation.server.scheduling.queue.NamespaceTerms;
import java.util.List;
import java.util.Set;

/**
 * The result of a turn. Removals come before the rest, since a name may be removed and used again in one turn.
 *
 * @param deliveries messages to agents, to run in order, and only once the rest is committed
 */
public record Changes(
        Set<String> unregistered,
        List<Registration> registered,
        List<Standing> standings,
        Set<CheckDefinition.Key> undefined,
        List<CheckDefinition> defined,
        List<NamespaceTerms> namespaces,
        List<WorkloadChange> workloads,
        List<Occurrence> occurrences,
        List<Runnable> deliveries) {
    public boolean needsCommit() {
        return !(unregistered.isEmpty()
                && registered.isEmpty()
                && standings.isEmpty()
                && undefined.isEmpty()
                && defined.isEmpty()
                && namespaces.isEmpty()
                && workloads.isEmpty());
    }
}
