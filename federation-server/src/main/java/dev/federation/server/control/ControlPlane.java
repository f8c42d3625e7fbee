package dev.federation.server.control;

import dev.federation.server.scheduling.queue.Accounts;
import dev.federation.server.scheduling.queue.TimeBudget;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** Puts the parts together, and ends each turn. It belongs to one thread. */
public final class ControlPlane {

    private final Journal journal;
    private final InstantSource clock;
    private final boolean paused;
    private final TimeBudget placingTime;
    /** Apart from that for placing, so that a viewer's questions hold up no workload. */
    private final TimeBudget explainingTime;

    private final Workloads workloads;
    private final Liveness liveness;
    private final Placer placer;
    private final RestoreDetector detector;
    private final Dispatcher dispatcher;
    private final Snapshots snapshots;
    private final Registry registry;
    private final Agents agents;
    private final Questions questions;
    private final Moves moves;
    private final Checks checks;
    private final Recovery recovery;
    private final Evictions evictions;
    private final Namespaces namespaces;

    public ControlPlane(ControlSettings settings, InstantSource clock) {
        this.clock = clock;
        paused = settings.paused();
        placingTime = new TimeBudget(clock);
        explainingTime = new TimeBudget(clock);
        CommitNumbers numbers = new CommitNumbers(clock.instant());
        journal = new Journal(numbers);
        Accounts accounts = new Accounts();
        Fleet fleet = new Fleet(accounts);
        CheckBook book = new CheckBook();
        WorkQueue queue = new WorkQueue(
                accounts, fleet::capacity, name -> fleet.find(name).map(member -> member.cluster), placingTime);
        Judge judge = new Judge(fleet, accounts);
        workloads = new Workloads(new Footprints(fleet, accounts, queue), queue, book, journal, clock);
        checks = new Checks(book, workloads, journal);
        snapshots = new Snapshots(fleet, workloads, queue, new BoundPods(accounts, queue));
        liveness = new Liveness(fleet, workloads, snapshots, queue, journal, settings, clock.instant());
        placer = new Placer(
                judge,
                new RoomKeeper(fleet, workloads, queue, placingTime, settings.reserveAfter()),
                workloads,
                queue,
                this::served,
                journal,
                clock);
        detector = new RestoreDetector(fleet, workloads, numbers, journal, clock);
        dispatcher = new Dispatcher(fleet, workloads, journal, numbers, detector);

        registry = new Registry(fleet, workloads, liveness, snapshots, queue, journal, settings, clock);
        evictions = new Evictions(fleet, workloads, registry, settings);
        namespaces = new Namespaces(accounts, fleet, workloads, queue, journal);
        questions = new Questions(judge, explainingTime);
        recovery = new Recovery(fleet, workloads, numbers, detector);
        moves = new Moves(fleet, workloads, clock);
        agents = new Agents(fleet, workloads, liveness, detector, dispatcher, snapshots, journal, settings, clock);
    }

    public Registry registry() {
        return registry;
    }

    public Workloads workloads() {
        return workloads;
    }

    public Agents agents() {
        return agents;
    }

    public Questions questions() {
        return questions;
    }

    public Checks checks() {
        return checks;
    }

    public ServiceGuard serviceGuard() {
        return new ServiceGuard(workloads, clock);
    }

    public Moves moves() {
        return moves;
    }

    public Recovery recovery() {
        return recovery;
    }

    public Evictions evictions() {
        return evictions;
    }

    public Namespaces namespaces() {
        return namespaces;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** If the changes cannot be committed, this object is ahead of the database and must be dropped. */
    public Changes endTurn() {
        Instant now = clock.instant();
        liveness.passDeadlines(now);
        detector.passDeadlines(now);
        if (paused) {
            placer.tellOfPause();
        } else if (!detector.isWaiting()) {
            // Every checkpoint is such news, which makes this due every few seconds too.
            if (journal.hasNewsOfMembers()) {
                evictions.review(now);
            }
            workloads.passDeadlines(cluster -> liveness.asUnseen(cluster).or(() -> dispatcher.asUnreported(cluster)));
            placer.placeWhatFits();
        }
        List<WorkloadChange> changed = journal.takeWorkloads();
        dispatcher.dispatch(changed);
        workloads.forgetSettled();
        placingTime.endTurn();
        explainingTime.endTurn();
        return journal.close(changed, now);
    }

    /** When the next turn is due, if nothing comes first. */
    public Instant nextTurn() {
        Instant ofMembers = Liveness.earlier(liveness.nextDeadline(), detector.nextDeadline());
        if (paused || detector.isWaiting()) {
            return ofMembers;
        }
        return placer.isRestless()
                ? clock.instant()
                : Liveness.earlier(Liveness.earlier(ofMembers, workloads.nextDeadline()), placer.nextTurn());
    }

    private void served(String namespace) {
        placingTime.served(namespace);
        // A viewer may ask about the very namespace whose work it would delay.
        explainingTime.served("");
    }
}
