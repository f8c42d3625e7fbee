package dev.federation.server.core.engine;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.cache.WorkloadCounts;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The namespaces' quotas, weights and cluster selectors, and what they use. */
public final class NamespaceAccounts {
    private final NamespaceQuotas quotas;
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final WorkloadCounts counts;
    private final SchedulingQueue queue;
    private final Journal journal;

    /**
     * A namespace's terms and its present use.
     *
     * @param used what counts against its quota
     * @param waiting how many of its workloads wait, for whatever reason
     */
    public record Account(NamespaceTerms terms, Resources used, int waiting) {}

    NamespaceAccounts(
            NamespaceQuotas quotas, Fleet fleet, WorkloadCache workloads, SchedulingQueue queue, Journal journal) {
        this.quotas = quotas;
        this.fleet = fleet;
        this.workloads = workloads;
        this.counts = workloads.counts();
        this.queue = queue;
        this.journal = journal;
    }

    public void restore(NamespaceTerms terms) {
        quotas.set(terms);
    }

    /** What is placed stays, even if it is over the new quota or outside the new selector. */
    public Account change(String namespace, UnaryOperator<NamespaceTerms> change) {
        NamespaceTerms before = quotas.terms(namespace);
        NamespaceTerms terms = change.apply(before);
        quotas.set(terms);
        journal.namespaceChanged(terms);
        queue.wakeNamespace(namespace);
        if (!terms.equals(before)) {
            for (Member member : fleet.all()) {
                workloads.releaseExcludedCandidates(member);
                limitRuns(namespace, member);
                queue.wakeAll(member.name());
            }
        }
        return account(namespace);
    }

    public Account account(String namespace) {
        return new Account(quotas.terms(namespace), quotas.used(namespace), counts.pendingIn(namespace));
    }

    /** The namespaces that have terms, use anything or have waiting workloads, in the order of their names. */
    public List<Account> all() {
        return Stream.concat(quotas.namespaces().stream(), counts.namespacesThatWait())
                .distinct()
                .sorted()
                .map(this::account)
                .toList();
    }

    /**
     * After a change of quota, updates which of the namespace's CronJobs may have only one run at a time. A copy that
     * is leaving or held after a restore stays as it is.
     */
    private void limitRuns(String namespace, Member member) {
        workloads
                .in(member)
                .filter(any -> any.key().namespace().equals(namespace) && !any.isOnHold())
                .forEach(workload -> limitRuns(workload, member));
    }

    private void limitRuns(Workload workload, Member member) {
        workload.existingIn(member.name())
                .filter(attempt -> attempt.goal() == Order.Goal.RUN && attempt.eviction() == null)
                .ifPresent(attempt -> {
                    Set<String> cronJobs = member.cluster.cronJobsUnderQuota(
                            workload.key().namespace(), attempt.spec().podSets());
                    if (!cronJobs.equals(attempt.order().fitting().overrides().oneRunAtATime())) {
                        workloads.apply(workload.id(), new Event.RunsLimited(member.name(), cronJobs));
                    }
                });
    }
}
