package dev.federation.server.core.fleet;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import dev.federation.server.core.workload.DeclinedException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The members, by name. */
public final class Fleet {
    private final NavigableMap<String, Member> members = new TreeMap<>();

    private final NamespaceQuotas quotas;

    public Fleet(NamespaceQuotas quotas) {
        this.quotas = quotas;
    }

    public Collection<Member> all() {
        return members.values();
    }

    public Collection<Member> after(String name) {
        return members.tailMap(name, false).values();
    }

    public List<Cluster> clusters() {
        return members.values().stream().map(member -> member.cluster).toList();
    }

    /** The sum over the nodes of the members that take work. */
    public Resources capacity() {
        return all().stream()
                .filter(Member::isReady)
                .map(member ->
                        member.cluster.ledger().model().nodes().resources().allocatable())
                .reduce(Resources.NONE, Resources::plus);
    }

    public Optional<Member> find(String name) {
        return Optional.ofNullable(members.get(name));
    }

    public Member get(String name) {
        return find(name)
                .orElseThrow(() ->
                        new DeclinedException(DeclinedException.Why.NOT_FOUND, "No cluster is registered as " + name));
    }

    public void add(Member member) {
        member.cluster.join(quotas::terms);
        members.put(member.name(), member);
    }

    public void remove(Member member) {
        members.remove(member.name());
    }

    public boolean isMostlySilent() {
        List<ClusterState> states = all().stream().map(Member::shownState).toList();
        return Collections.frequency(states, ClusterState.STALE) + Collections.frequency(states, ClusterState.LOST)
                > Collections.frequency(states, ClusterState.READY);
    }
}
