package dev.federation.server.core.restore;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.CommitNumbers;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, after each load, whether the database is older than the members. If it is, its workloads are held.
 *
 * <p>A member vouches for the database with the last commit that its agent has heard of, or else through a survey of
 * its objects. It gets no orders before that. The first member to connect may have missed the lost commits, so nothing
 * is decided or ordered anywhere until all that were not lost have vouched, or {@link #WAIT_FOR_MEMBERS} has passed.
 */
public final class RestoreDetector {
    /** An agent dials at least every 4 s. */
    static final Duration WAIT_FOR_MEMBERS = Duration.ofSeconds(10);

    /** A ready cluster that cannot be surveyed, such as one with too many objects, gets its orders after this. */
    static final Duration WAIT_FOR_SURVEY = Duration.ofMinutes(1);

    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final CommitNumbers numbers;
    private final Journal journal;
    private final InstantSource clock;

    /** The workloads that were loaded. Those submitted since have no history that a restore could have lost. */
    private final Set<UUID> loaded = new HashSet<>();

    /** The clusters that had joined before the load, and have not vouched since. */
    private final Set<String> unchecked = new HashSet<>();

    /** The unchecked clusters that the whole fleet waits for. */
    private final Set<String> awaited = new HashSet<>();

    /** The unchecked clusters that are ready, each with the deadline for its survey. */
    private final Map<String, Instant> surveyBy = new HashMap<>();

    private @Nullable Instant waitUntil;
    private boolean suspected;

    public RestoreDetector(
            Fleet fleet, WorkloadCache workloads, CommitNumbers numbers, Journal journal, InstantSource clock) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.numbers = numbers;
        this.journal = journal;
        this.clock = clock;
    }

    /**
     * At the first call, which comes after the load, notes which workloads and members there are. Returns when the wait
     * for members ends.
     */
    private Instant begin() {
        if (waitUntil == null) {
            waitUntil = clock.instant().plus(WAIT_FOR_MEMBERS);
            workloads.all().map(Workload::id).forEach(loaded::add);
            for (Member member : fleet.all()) {
                if (member.uid() != null && !loaded.isEmpty()) {
                    unchecked.add(member.name());
                    if (member.cluster.state() == ClusterState.STALE) {
                        awaited.add(member.name());
                    }
                }
            }
        }
        return waitUntil;
    }

    /** The database came out of a dump. That is a restore, unless every awaited member's number shows no loss. */
    void suspect() {
        begin();
        suspected = true;
        if (awaited.isEmpty()) {
            notice("it came out of a dump, and no cluster can vouch for it");
        }
    }

    boolean isSuspected() {
        return suspected;
    }

    /** {@code lastCommit} is null if the agent knows no commit of this federation. */
    public void connected(String cluster, @Nullable Long lastCommit) {
        begin();
        if (lastCommit != null) {
            heardOf(lastCommit, "the agent of cluster " + cluster);
            vouched(cluster);
        } else if (suspected && awaited.contains(cluster)) {
            notice("it came out of a dump, and the agent of cluster " + cluster + " knows no commit's number");
        }
    }

    void heardOf(long commit, String witness) {
        begin();
        if (numbers.isLost(commit)) {
            notice("it lacks commit " + commit + ", which " + witness + " knows of");
        }
    }

    void awaitNobody() {
        begin();
        if (!suspected) {
            awaited.clear();
        }
    }

    void vouched(String cluster) {
        unchecked.remove(cluster);
        surveyBy.remove(cluster);
        awaited.remove(cluster);
        suspected &= !awaited.isEmpty();
    }

    /**
     * Records a restore, and holds the workloads that were loaded. Every restore is followed by a load, so there is at
     * most one to notice.
     */
    void notice(String evidence) {
        begin();
        if (numbers.isRestored()) {
            return;
        }
        numbers.noticeRestore();
        journal.noticedRestore(evidence);
        suspected = false;
        unchecked.clear();
        awaited.clear();
        surveyBy.clear();
        // A check's Job may be new here, and yet have run for the same request in the history that was lost.
        workloads
                .all()
                .filter(workload -> loaded.contains(workload.id()) || workload.answers() != null)
                .map(Workload::id)
                .toList()
                .forEach(id -> workloads.applyIfKnown(id, new Event.Restored()));
    }

    public void passDeadlines(Instant now) {
        if (!begin().isAfter(now)) {
            if (suspected) {
                notice("it came out of a dump, and not every cluster has vouched for it");
            }
            awaited.clear();
        }
        for (String cluster : Set.copyOf(unchecked)) {
            Optional<Member> member = fleet.find(cluster);
            if (member.isEmpty()) {
                vouched(cluster);
            } else if (!member.get().isReady()) {
                surveyBy.remove(cluster);
            } else if (!surveyBy.computeIfAbsent(cluster, unused -> now.plus(WAIT_FOR_SURVEY))
                    .isAfter(now)) {
                vouched(cluster);
            }
        }
    }

    public Optional<Instant> nextDeadline() {
        return Stream.concat(isWaiting() ? Stream.of(begin()) : Stream.empty(), surveyBy.values().stream())
                .min(Instant::compareTo);
    }

    /** Whether the whole fleet waits. */
    public boolean isWaiting() {
        begin();
        return !awaited.isEmpty();
    }

    public boolean hasVouched(Member member) {
        return !unchecked.contains(member.name());
    }

    /** The ready clusters whose agents knew no commit number. */
    Set<String> toSurvey() {
        return Collections.unmodifiableSet(surveyBy.keySet());
    }
}
