package dev.federation.server.control;

import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.lifecycle.Declined;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.queue.Accounts;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The members, by name. */
final class Fleet {
    private final NavigableMap<String, Member> members = new TreeMap<>();

    private final Accounts accounts;

    Fleet(Accounts accounts) {
        this.accounts = accounts;
    }

    Collection<Member> all() {
        return members.values();
    }

    Collection<Member> after(String name) {
        return members.tailMap(name, false).values();
    }

    List<Cluster> clusters() {
        return members.values().stream().map(member -> member.cluster).toList();
    }

    /** The sum over the nodes of the members that take work. */
    Resources capacity() {
        return all().stream()
                .filter(Member::isReady)
                .map(member -> member.cluster.ledger().model().nodes().room().allocatable())
                .reduce(Resources.NONE, Resources::plus);
    }

    Optional<Member> find(String name) {
        return Optional.ofNullable(members.get(name));
    }

    Member get(String name) {
        return find(name)
                .orElseThrow(() -> new Declined(Declined.Why.NOT_FOUND, "No cluster is registered as " + name));
    }

    void add(Member member) {
        member.cluster.join(accounts::terms);
        members.put(member.name(), member);
    }

    void remove(Member member) {
        members.remove(member.name());
    }

    boolean isMostlySilent() {
        List<ClusterState> states = all().stream().map(Member::shownState).toList();
        return Collections.frequency(states, ClusterState.STALE) + Collections.frequency(states, ClusterState.LOST)
                > Collections.frequency(states, ClusterState.READY);
    }
}
