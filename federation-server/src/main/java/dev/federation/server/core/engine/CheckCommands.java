package dev.federation.server.core.engine;

import dev.federation.server.core.cache.CheckJobRelay;
import dev.federation.server.core.cache.CheckRegistry;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Defines checks and records their results. A changed definition applies at once to every revision that has not been
 * let through yet.
 */
public final class CheckCommands {
    public static final int MAX_PER_NAMESPACE = 100;

    private final CheckRegistry registry;
    private final WorkloadCache workloads;
    private final Journal journal;

    CheckCommands(CheckRegistry registry, WorkloadCache workloads, Journal journal) {
        this.registry = registry;
        this.workloads = workloads;
        this.journal = journal;
    }

    public void restore(CheckDefinition definition) {
        registry.put(definition);
    }

    /**
     * Returns whether the check is new. With unchanged settings it keeps its edition, so the results that it has given
     * stay valid.
     */
    public boolean define(CheckDefinition sent) {
        Optional<CheckDefinition> known = registry.find(sent.key());
        if (known.isEmpty() && registry.rules(sent.namespace()).size() >= MAX_PER_NAMESPACE) {
            throw new DeclinedException(
                    DeclinedException.Why.UNPROCESSABLE,
                    "Namespace " + sent.namespace() + " has " + MAX_PER_NAMESPACE + " checks, which is the limit");
        }
        CheckRule rule = sent.rule();
        UUID edition = known.filter(old -> old.digest().equals(sent.digest()))
                .orElse(sent)
                .rule()
                .edition();
        CheckDefinition definition = new CheckDefinition(
                sent.namespace(),
                new CheckRule(rule.name(), rule.type(), rule.required(), edition),
                sent.digest(),
                sent.settings());
        registry.put(definition);
        journal.defined(definition);
        workloads.recheck(sent.namespace());
        return known.isEmpty();
    }

    public void delete(CheckDefinition.Key key) {
        if (registry.find(key).isEmpty()) {
            throw new DeclinedException(
                    DeclinedException.Why.NOT_FOUND, "There is no check " + key.namespace() + "/" + key.name());
        }
        registry.remove(key);
        journal.undefined(key);
        workloads.recheck(key.namespace());
    }

    public void requireDefined(String namespace, List<String> names) {
        registry.requireDefined(namespace, names);
    }

    /** The supplier gives the workload's state at the end of the turn; call it only then. */
    public Supplier<Workload> answer(WorkloadKey key, Event.Answered answer) {
        if (workloads.find(key).isEmpty() && answer.revision() <= workloads.lastRevisionOfDeleted(key)) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + key + " was deleted, and revision " + answer.revision() + " with it");
        }
        return workloads.applyAndFollow(workloads.require(key).id(), answer);
    }

    public void recordResult(CheckRequest request, CheckResult result) {
        workloads.applyIfKnown(request.workload(), new Event.CheckReported(request, result));
    }

    /** Submits the Job of a {@code job} check, unless that Job exists already or its result is no longer wanted. */
    public void runJob(CheckRequest request, WorkloadKey key, WorkloadSpec spec, byte[] manifest) {
        Optional<Workload> existing = workloads.find(key);
        if (existing.isPresent()) {
            recordResult(
                    request,
                    existing.get().id().equals(request.id())
                            ? CheckJobRelay.resultOf(existing.get(), false)
                            : CheckResult.failed("Another workload has the name of its Job", "workload " + key));
        } else if (workloads.awaitsResult(request)) {
            workloads.submitCheckJob(request, key, spec, manifest);
        }
    }
}
