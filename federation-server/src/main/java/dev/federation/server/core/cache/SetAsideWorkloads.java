package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.journal.RefusedRows;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.core.workload.status.WorkloadViews;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workloads that the server cannot handle, because work on one threw or its row cannot be read or written. Such a
 * workload leaves the {@link WorkloadCache}, so it hears no event and gets no order, and its stored state stays as it
 * is. What it held in the ledgers stays held. Each load tries it again.
 */
public final class SetAsideWorkloads {

    /** Stands for the id of a workload that broke a turn before it was ever stored. */
    private static final UUID NO_ROW = new UUID(0, 0);

    private final Map<WorkloadKey, Entry> entries = new LinkedHashMap<>();

    /** Deleted in this turn. Their names stay taken until its end, when their tombstones are stored. */
    private final Set<WorkloadKey> deleted = new HashSet<>();

    private final WorkloadCache cache;
    private final LedgerUpdater ledgers;
    private final Journal journal;
    private final InstantSource clock;

    /** The state is the one that the ledgers count, or null if they count none. */
    private record Entry(
            UUID id, Set<String> clusters, @Nullable Workload state, Throwable cause) {}

    /** Tells which objects in a cluster may belong to a workload that is set aside. It may be read on any thread. */
    public record Owners(Set<UUID> workloads, Set<String> namespaces) {

        /** A companion may bear the marks of another workload in its namespace, which shares it. */
        public boolean mayOwn(MarkedObject object) {
            return workloads.contains(object.attempt().workload())
                    || (!object.isRunnable() && namespaces.contains(object.namespace()));
        }
    }

    SetAsideWorkloads(WorkloadCache cache, LedgerUpdater ledgers, Journal journal, InstantSource clock) {
        this.cache = cache;
        this.ledgers = ledgers;
        this.journal = journal;
        this.clock = clock;
    }

    public int count() {
        return entries.size() - deleted.size();
    }

    public boolean has(WorkloadKey key) {
        return entries.containsKey(key);
    }

    /** The workloads that were in the cluster when they were set aside. */
    public List<WorkloadKey> in(String cluster) {
        return entries.entrySet().stream()
                .filter(entry -> entry.getValue().clusters().contains(cluster) && !deleted.contains(entry.getKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    public Owners owners() {
        return new Owners(
                entries.values().stream().map(Entry::id).collect(Collectors.toSet()),
                entries.keySet().stream().map(WorkloadKey::namespace).collect(Collectors.toSet()));
    }

    /**
     * Runs work for one workload, which is set aside if the work throws. The work must leave shared state whole when it
     * throws, or else throw {@link WorkloadFailure}. It is skipped if the workload is no longer in the cache.
     */
    public void guard(UUID id, Runnable work) {
        try {
            guardRequest(id, work);
        } catch (DeclinedException declined) {
            if (!add(id, declined)) {
                throw declined;
            }
        }
    }

    /**
     * Streams those of the workloads that are still in the cache when their turn comes. Each goes through the stream's
     * operations under {@link #guardRequest}, up to the first that collects or sorts. So if a filter, a mapping or an
     * action throws, only the workload that it was given is set aside, and the stream goes on with the next.
     */
    Stream<Workload> scan(Collection<UUID> ids) {
        return new ArrayList<>(ids).stream().mapMulti((id, next) -> guardRequest(id, () -> next.accept(cache.get(id))));
    }

    /** Like {@link #guard}, but a {@link DeclinedException} goes to the caller. */
    void guardRequest(UUID id, Runnable work) {
        Workload workload = cache.lookUp(id);
        if (workload == null) {
            return;
        }
        try {
            work.run();
        } catch (DeclinedException | WorkloadFailure forTheCaller) {
            throw forTheCaller;
        } catch (RuntimeException | StackOverflowError e) {
            if (!add(id, e) && !has(workload.key())) {
                throw new WorkloadFailure(workload.key(), e);
            }
        }
    }

    /** Sets the workload aside in its present state. Returns false if it is not in the cache. */
    public boolean add(UUID id, Throwable cause) {
        Workload workload = cache.lookUp(id);
        if (workload == null) {
            return false;
        }
        WorkloadFailure.blame(workload.key(), () -> cache.unlist(workload));
        put(workload.key(), new Entry(id, ledgers.unlist(id), workload, cause));
        return true;
    }

    /** To be called before the rows are loaded, for each workload that has made this process reload. */
    public void exclude(WorkloadFailure failure) {
        entries.put(failure.key(), new Entry(NO_ROW, Set.of(), null, requireNonNull(failure.getCause())));
    }

    /** Takes a stored workload into the cache, or sets it aside. The other arguments come from its row's columns. */
    public void load(UUID id, WorkloadKey key, Set<String> clusters, Supplier<Workload> read) {
        Entry excluded = entries.get(key);
        if (excluded != null) {
            put(key, new Entry(id, clusters, null, excluded.cause()));
            return;
        }
        try {
            Workload workload = read.get();
            WorkloadViews.of(workload);
            ledgers.requireClusters(workload);
            cache.restore(workload);
        } catch (WorkloadFailure halfWay) {
            throw halfWay;
        } catch (RuntimeException | StackOverflowError e) {
            put(key, new Entry(id, clusters, null, e));
        }
    }

    /**
     * Resumes a workload that was set aside before this load, if it has loaded this time. It is first told of any
     * restore and any change of checks that it has missed.
     */
    public void retry(UUID id, boolean missedRestore) {
        if (missedRestore) {
            guard(id, () -> cache.apply(id, new Event.Restored()));
        }
        guard(id, () -> cache.recheck(cache.get(id)));
        Workload workload = cache.lookUp(id);
        if (workload != null) {
            HistoryEntry retried = new HistoryEntry(
                    clock.instant(), SetAsideChange.RETRIED, "It was set aside, and has been loaded again", null, null);
            journal.changed(workload, new Lifecycle.Result(workload, List.of(retried)));
        }
    }

    /** Deletes a workload by force. Returns false if it is not set aside. */
    public boolean delete(WorkloadKey key) {
        Entry entry = entries.get(key);
        if (entry == null) {
            return false;
        }
        journal.changing();
        if (deleted.add(key)) {
            Workload state = entry.state();
            if (state != null) {
                WorkloadFailure.blame(key, () -> ledgers.update(state, null));
                journal.changed(state, new Lifecycle.Result(null, List.of()));
            }
            journal.setAside(entry.id(), key, SetAsideChange.Kind.DELETED, entry.cause());
        }
        return true;
    }

    /**
     * Returns the changes that can be stored. A workload for which {@code prepare} throws goes back to its stored
     * state, and is set aside.
     */
    public List<WorkloadChange> storable(List<WorkloadChange> changes, Consumer<WorkloadChange> prepare) {
        List<WorkloadChange> storable = new ArrayList<>(changes.size());
        for (WorkloadChange change : changes) {
            try {
                if (!change.gone()) {
                    prepare.accept(change);
                }
                storable.add(change);
            } catch (RuntimeException | StackOverflowError e) {
                takeBack(change, e);
            }
        }
        return storable;
    }

    /**
     * Takes back what an ended turn did to the workloads whose rows the database refuses, and sets them aside. If even
     * the mark on such a row is refused, the workload is set aside in memory only.
     */
    public TurnChanges takeBack(TurnChanges turn, RefusedRows refused) {
        Map<WorkloadKey, Throwable> causes = refused.causes();
        for (SetAsideChange change : turn.setAside()) {
            Throwable cause = causes.get(change.key());
            if (cause != null && change.kind() == SetAsideChange.Kind.DELETED) {
                put(change.key(), new Entry(change.id(), Set.of(), null, cause));
            }
        }
        // Last first, since a turn may delete a workload and then make another with its name.
        for (int i = turn.workloads().size() - 1; i >= 0; i--) {
            WorkloadChange change = turn.workloads().get(i);
            Throwable cause = causes.get(change.after().key());
            if (cause != null) {
                takeBack(change, cause);
            }
        }
        return journal.amend(turn, causes.keySet());
    }

    public void endTurn() {
        entries.keySet().removeAll(deleted);
        deleted.clear();
    }

    void refuse(WorkloadKey key) {
        Entry entry = entries.get(key);
        if (entry != null) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    SetAsideChange.refusal(key, SetAsideChange.describe(entry.cause())));
        }
    }

    private void takeBack(WorkloadChange change, Throwable cause) {
        UUID id = change.after().id();
        WorkloadKey key = change.after().key();
        Workload stored = change.before();
        add(id, cause);
        WorkloadFailure.blame(key, () -> {
            if (!change.gone()) {
                ledgers.update(change.after(), null);
            }
            if (stored != null) {
                ledgers.update(null, stored);
            }
        });
        if (stored == null) {
            entries.remove(key);
            journal.setAside(id, key, SetAsideChange.Kind.DISCARDED, cause);
        } else {
            put(key, new Entry(id, ledgers.unlist(id), stored, cause));
        }
    }

    private void put(WorkloadKey key, Entry entry) {
        entries.put(key, entry);
        journal.setAside(entry.id(), key, SetAsideChange.Kind.SET_ASIDE, entry.cause());
    }
}
