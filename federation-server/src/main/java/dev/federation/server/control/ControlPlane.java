package dev.federation.server.control;

import dev.federation.server.scheduling.queue.Accounts;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** Puts the parts together, and ends each turn. It belongs to one thread. */
public final class ControlPlane {

    private final Journal journal = new Journal();
    private final InstantSource clock;
    private final boolean paused;
    private final Workloads workloads;
    private final Liveness liveness;
    private final Placer placer;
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
        Fleet fleet = new Fleet();
        CheckBook book = new CheckBook();
        Accounts accounts = new Accounts();
        WorkQueue queue = new WorkQueue(
                accounts, fleet::capacity, name -> fleet.find(name).map(member -> member.cluster));
        Judge judge = new Judge(fleet, accounts);
        workloads = new Workloads(new Footprints(fleet, accounts, queue), queue, book, journal, clock);
        checks = new Checks(book, workloads, journal);
        liveness = new Liveness(fleet, workloads, queue, journal, settings, clock.instant());
        placer = new Placer(
                judge,
                new RoomKeeper(fleet, workloads, queue, settings.reserveAfter()),
                workloads,
                queue,
                journal,
                clock);
        dispatcher = new Dispatcher(fleet, workloads, journal, paused);
        snapshots = new Snapshots(fleet, queue);
        registry = new Registry(fleet, workloads, liveness, snapshots, queue, journal, settings, clock);
        evictions = new Evictions(fleet, workloads, registry, settings);
        namespaces = new Namespaces(accounts, workloads.census(), queue, journal);
        questions = new Questions(judge);
        recovery = new Recovery(fleet, workloads, dispatcher);
        moves = new Moves(fleet, workloads, clock);
        agents = new Agents(fleet, workloads, liveness, dispatcher, snapshots, journal, settings, clock);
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
        if (paused) {
            placer.tellOfPause();
        } else {
            // Every checkpoint is such news, which makes this due every few seconds too.
            if (journal.hasNewsOfMembers()) {
                evictions.review(now);
            }
            workloads.passDeadlines(liveness::asUnseen);
            placer.placeWhatFits();
        }
        List<WorkloadChange> changed = journal.takeWorkloads();
        dispatcher.dispatch(changed);
        workloads.forgetSettled();
        return journal.close(changed, now);
    }

    /** When the next turn is due, if nothing comes first. */
    public Instant nextTurn() {
        if (paused) {
            return liveness.nextDeadline();
        }
        return placer.isRestless()
                ? clock.instant()
                : Liveness.earlier(liveness.nextDeadline(), workloads.nextDeadline());
    }
}
