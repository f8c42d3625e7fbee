package dev.federation.server.core.engine;

import dev.federation.server.core.cache.CheckRegistry;
import dev.federation.server.core.cache.LedgerUpdater;
import dev.federation.server.core.cache.SetAsideWorkloads;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.BoundPodCounter;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.journal.CommitNumbers;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.placement.PlacementDecider;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.placement.Placer;
import dev.federation.server.core.placement.StarvationGuard;
import dev.federation.server.core.restore.RestoreDetector;
import dev.federation.server.core.restore.RestoreRecovery;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.scheduling.queue.TimeBudget;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;

/** Puts the parts together, and ends each turn. It belongs to one thread. */
public final class ControlPlane {

    private final Journal journal;
    private final InstantSource clock;
    private final boolean paused;
    private final TimeBudget placingTime;
    /** Separate from {@link #placingTime}, so that a viewer's explanations delay no placement. */
    private final TimeBudget explainingTime;

    private final WorkloadCache workloads;
    private final MemberLiveness liveness;
    private final Placer placer;
    private final RestoreDetector detector;
    private final OrderDispatcher dispatcher;
    private final ClusterSnapshots snapshots;
    private final ClusterRegistry registry;
    private final AgentMessageHandler agents;
    private final PlacementQueries placementQueries;
    private final Rescheduler rescheduler;
    private final CheckCommands checks;
    private final RestoreRecovery recovery;
    private final EvictionController evictions;
    private final NamespaceAccounts namespaces;

    public ControlPlane(ControlSettings settings, InstantSource clock) {
        this.clock = clock;
        paused = settings.paused();
        placingTime = new TimeBudget(clock);
        explainingTime = new TimeBudget(clock);
        CommitNumbers numbers = new CommitNumbers(clock.instant());
        journal = new Journal(numbers);
        NamespaceQuotas quotas = new NamespaceQuotas();
        Fleet fleet = new Fleet(quotas);
        CheckRegistry checkRegistry = new CheckRegistry();
        SchedulingQueue queue = new SchedulingQueue(
                quotas, fleet::capacity, name -> fleet.find(name).map(member -> member.cluster), placingTime);
        PlacementDecider decider = new PlacementDecider(fleet, quotas);
        workloads = new WorkloadCache(new LedgerUpdater(fleet, quotas, queue), queue, checkRegistry, journal, clock);
        checks = new CheckCommands(checkRegistry, workloads, journal);
        snapshots = new ClusterSnapshots(fleet, workloads, queue, new BoundPodCounter(quotas, queue));
        liveness = new MemberLiveness(fleet, workloads, snapshots, queue, journal, settings, clock.instant());
        placer = new Placer(
                decider,
                new StarvationGuard(fleet, workloads, queue, placingTime, settings.reserveAfter()),
                workloads,
                queue,
                this::served,
                journal,
                clock);
        detector = new RestoreDetector(fleet, workloads, numbers, journal, clock);
        dispatcher = new OrderDispatcher(fleet, workloads, journal, numbers, detector);

        registry = new ClusterRegistry(fleet, workloads, liveness, snapshots, queue, journal, settings, clock);
        evictions = new EvictionController(fleet, workloads, registry, settings);
        namespaces = new NamespaceAccounts(quotas, fleet, workloads, queue, journal);
        placementQueries = new PlacementQueries(decider, explainingTime);
        recovery = new RestoreRecovery(fleet, workloads, numbers, detector);
        rescheduler = new Rescheduler(fleet, workloads, clock);
        agents = new AgentMessageHandler(
                fleet, workloads, liveness, detector, dispatcher, snapshots, journal, settings, clock);
    }

    public ClusterRegistry registry() {
        return registry;
    }

    public WorkloadCache workloads() {
        return workloads;
    }

    public AgentMessageHandler agents() {
        return agents;
    }

    public PlacementQueries placementQueries() {
        return placementQueries;
    }

    public CheckCommands checks() {
        return checks;
    }

    public ServiceGuard serviceGuard() {
        return new ServiceGuard(workloads, clock);
    }

    public Rescheduler rescheduler() {
        return rescheduler;
    }

    public RestoreRecovery recovery() {
        return recovery;
    }

    public EvictionController evictions() {
        return evictions;
    }

    public NamespaceAccounts namespaces() {
        return namespaces;
    }

    public ClusterSnapshots snapshots() {
        return snapshots;
    }

    public SetAsideWorkloads setAside() {
        return workloads.setAside();
    }

    /** If work throws and this count has not moved, then this object is as the work found it. */
    public long changeCount() {
        return journal.changeCount();
    }

    /** For tests and benchmarks, in which a workload that is set aside must not go unnoticed: it fails the turn. */
    public TurnChanges endTurn() {
        TurnChanges changes = endTurn(change -> {});
        if (!changes.setAside().isEmpty()) {
            SetAsideChange first = changes.setAside().get(0);
            throw new WorkloadFailure(first.key(), first.cause());
        }
        return changes;
    }

    /**
     * If the changes cannot be committed, this object is ahead of the database and must be dropped.
     *
     * @param prepare gets each changed workload before any order is made, and throws if it cannot be stored
     */
    public TurnChanges endTurn(Consumer<WorkloadChange> prepare) {
        Instant now = clock.instant();
        liveness.passDeadlines(now);
        detector.passDeadlines(now);
        if (paused) {
            placer.parkAllAsPaused();
        } else if (!detector.isWaiting()) {
            // A checkpoint counts as a change to the members, so this also runs every few seconds.
            if (journal.anyMemberChanged()) {
                evictions.review(now);
            }
            workloads.passDeadlines(cluster -> liveness.asUnseen(cluster).or(() -> dispatcher.asUnreported(cluster)));
            placer.placeWhatFits();
        }
        List<WorkloadChange> changed = setAside().storable(journal.takeWorkloads(), prepare);
        dispatcher.dispatch(changed);
        workloads.forgetSettled();
        setAside().endTurn();
        placingTime.endTurn();
        explainingTime.endTurn();
        return journal.close(changed, now);
    }

    /** When the next turn is due, if nothing comes first. */
    public Instant nextTurn() {
        Instant ofMembers = MemberLiveness.earlier(liveness.nextDeadline(), detector.nextDeadline());
        if (paused || detector.isWaiting()) {
            return ofMembers;
        }
        return placer.hasWork()
                ? clock.instant()
                : MemberLiveness.earlier(
                        MemberLiveness.earlier(ofMembers, workloads.nextDeadline()), placer.nextTurn());
    }

    private void served(String namespace) {
        placingTime.served(namespace);
        // A viewer may ask about the namespace just served, so the work is counted under a name that none has.
        explainingTime.served("");
    }
}
