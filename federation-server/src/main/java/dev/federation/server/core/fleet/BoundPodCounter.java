package dev.federation.server.core.fleet;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.scheduling.model.ChangeImpact;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the federation's bound pods against their namespaces' quotas. Pods in a lost cluster do not count, since
 * nobody can tell whether they still run, and an outage must not use up a quota.
 */
public final class BoundPodCounter {
    private final NamespaceQuotas quotas;
    private final SchedulingQueue queue;
    private final Set<Member> counted = new HashSet<>();

    public BoundPodCounter(NamespaceQuotas quotas, SchedulingQueue queue) {
        this.quotas = quotas;
        this.queue = queue;
    }

    /** Counts all the pods in the member's snapshot, which must not be counted already. */
    public void countAll(Member member) {
        if (member.cluster.state() != ClusterState.OFFLINE) {
            counted.add(member);
            member.cluster.ledger().model().pods().forEach(pod -> replace(null, pod));
        }
    }

    public void forget(Member member) {
        if (counted.remove(member)) {
            member.cluster.ledger().model().pods().forEach(pod -> replace(pod, null));
        }
    }

    /** Keeps the count right across a change to the member's snapshot. */
    public ChangeImpact across(Member member, AgentMessage.Delta delta, Supplier<ChangeImpact> change) {
        if (!counted.contains(member)) {
            return change.get();
        }
        ClusterModel model = member.cluster.ledger().model();
        Map<Fact.Key, Optional<PodFact>> before = new HashMap<>();
        Stream.concat(delta.removed().stream(), delta.changed().stream().map(Fact::key))
                .forEach(key -> before.put(key, model.pod(key)));
        ChangeImpact impact = change.get();
        before.forEach((key, pod) -> replace(pod.orElse(null), model.pod(key).orElse(null)));
        return impact;
    }

    private void replace(@Nullable PodFact before, @Nullable PodFact after) {
        if (after != null && counts(after)) {
            quotas.count(after, 1);
        }
        if (before != null && counts(before)) {
            quotas.count(before, -1);
            if (after == null
                    || after.createdAt() != before.createdAt()
                    || !after.shape().requests().equals(before.shape().requests())
                    || !counts(after)) {
                queue.wakeNamespace(before.shape().namespace());
            }
        }
    }

    /** Stand-in pods do not count, since the candidates of a race share one charge. */
    private static boolean counts(PodFact pod) {
        return pod.owner() != null && !pod.shape().labels().containsKey(Marks.STAND_IN);
    }
}
