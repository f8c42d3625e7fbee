package dev.federation.server.core.engine;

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
import dev.federation.server.core.workload.demand.CheckJobs;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Defines checks and takes their answers. A change of definition applies at once to all that has not been let through.
 */
public final class CheckCommands {
    public static final int MAX_PER_NAMESPACE = 100;

    private final CheckRegistry book;
    private final WorkloadCache workloads;
    private final Journal journal;

    CheckCommands(CheckRegistry book, WorkloadCache workloads, Journal journal) {
        this.book = book;
        this.workloads = workloads;
        this.journal = journal;
    }

    public void restore(CheckDefinition definition) {
        book.put(definition);
    }

    /** Returns whether the check is new. With unchanged settings it keeps its edition, and so its outcomes. */
    public boolean define(CheckDefinition sent) {
        Optional<CheckDefinition> known = book.find(sent.key());
        if (known.isEmpty() && book.rules(sent.namespace()).size() >= MAX_PER_NAMESPACE) {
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
        book.put(definition);
        journal.defined(definition);
        workloads.recheck(sent.namespace());
        return known.isEmpty();
    }

    public void delete(CheckDefinition.Key key) {
        if (book.find(key).isEmpty()) {
            throw new DeclinedException(
                    DeclinedException.Why.NOT_FOUND, "There is no check " + key.namespace() + "/" + key.name());
        }
        book.remove(key);
        journal.undefined(key);
        workloads.recheck(key.namespace());
    }

    public void requireDefined(String namespace, List<String> names) {
        book.requireDefined(namespace, names);
    }

    /** Gives the workload as this turn leaves it, to be asked only after the turn. */
    public Supplier<Workload> answer(WorkloadKey key, Event.Answered answer) {
        if (workloads.find(key).isEmpty() && answer.revision() <= workloads.lastRevisionOfDeleted(key)) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + key + " was deleted, and revision " + answer.revision() + " with it");
        }
        return workloads.applyAndFollow(workloads.require(key).id(), answer);
    }

    public void recordResult(CheckRequest question, CheckResult verdict) {
        workloads.applyIfKnown(question.workload(), new Event.Judged(question, verdict));
    }

    /** Submits the Job whose outcome answers the question, unless it is there already or no answer is wanted. */
    public void runJob(CheckRequest question, WorkloadKey key, WorkloadSpec content, byte[] manifest) {
        Optional<Workload> namesake = workloads.find(key);
        if (namesake.isPresent()) {
            recordResult(
                    question,
                    namesake.get().id().equals(question.id())
                            ? CheckJobs.verdict(namesake.get(), false)
                            : CheckResult.failed("Another workload has the name of its Job", "workload " + key));
        } else if (workloads.awaitsResult(question)) {
            workloads.submitCheckJob(question, key, content, manifest);
        }
    }
}
