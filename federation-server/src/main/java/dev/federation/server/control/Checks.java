package dev.federation.server.control;

import dev.federation.server.lifecycle.CheckJobs;
import dev.federation.server.lifecycle.CheckRule;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.Declined;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Question;
import dev.federation.server.lifecycle.Verdict;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Defines checks and takes their answers. A change of definition applies at once to all that has not been let through.
 */
public final class Checks {
    public static final int MAX_PER_NAMESPACE = 100;

    private final CheckBook book;
    private final Workloads workloads;
    private final Journal journal;

    Checks(CheckBook book, Workloads workloads, Journal journal) {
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
            throw new Declined(
                    Declined.Why.UNPROCESSABLE,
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
            throw new Declined(Declined.Why.NOT_FOUND, "There is no check " + key.namespace() + "/" + key.name());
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
            throw new Declined(
                    Declined.Why.CONFLICT,
                    "Workload " + key + " was deleted, and revision " + answer.revision() + " with it");
        }
        return workloads.applyAndFollow(workloads.require(key).id(), answer);
    }

    public void judge(Question question, Verdict verdict) {
        workloads.applyIfKnown(question.workload(), new Event.Judged(question, verdict));
    }

    /** Submits the Job whose outcome answers the question, unless it is there already or no answer is wanted. */
    public void runJob(Question question, WorkloadKey key, Content content, byte[] manifest) {
        Optional<Workload> namesake = workloads.find(key);
        if (namesake.isPresent()) {
            judge(
                    question,
                    namesake.get().id().equals(question.id())
                            ? CheckJobs.verdict(namesake.get(), false)
                            : Verdict.failed("Another workload has the name of its Job", "workload " + key));
        } else if (workloads.isOpen(question)) {
            workloads.submitJobOf(question, key, content, manifest);
        }
    }
}
