package dev.federation.server.feature.workload.watch;

import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.workload.storage.SetAsideStore;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.LoopParticipant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Hands committed changes to the requests that wait or watch. A watch that falls behind is cut off, so that it delays
 * nobody. That happens when its backlog has too many changes, or when all backlogs together take too much memory and it
 * is the furthest behind.
 */
@Component
final class ChangeFeed implements LoopParticipant {
    private static final int MAX_BACKLOG = 10_000;
    private static final int BYTES_PER_LINK = 24;
    private static final int BYTES_PER_BATCH = 128 << 10;

    private final long maxBacklogBytes;
    private final SetAsideStore setAside;

    /** Waits are found by their workload's key. Watches are few, and all stand under the empty key. */
    private final Map<Optional<WorkloadKey>, Set<Reader>> readers = new HashMap<>();

    private long backlogBytes;

    /** One change, shared by all its readers. To save memory, it keeps neither documents nor the earlier state. */
    static final class Change {
        final long version;
        final WorkloadKey key;

        /** Null for a workload that is set aside, or was until it was deleted. */
        final @Nullable Workload after;

        /** The view of a workload that has been set aside. */
        final @Nullable WorkloadView setAside;

        final boolean gone;
        private final long bytes;
        private int readers;
        private byte @Nullable [] event;

        private Change(WorkloadChange change) {
            version = change.version();
            key = change.after().key();
            after = change.after();
            setAside = null;
            gone = change.gone();
            bytes = HeapSize.of(change.after());
        }

        private Change(WorkloadReads.Version change) {
            version = change.number();
            key = change.key();
            after = null;
            setAside = change.view();
            gone = setAside == null;
            bytes = HeapSize.of(change);
        }

        /** Serializes the event once, for all the watches that send it. */
        synchronized byte[] event(Supplier<byte[]> writer) {
            if (event == null) {
                event = writer.get();
            }
            return event;
        }
    }

    private static final class Link {
        final Change change;

        @Nullable
        Link next;

        Link(Change change) {
            this.change = change;
        }
    }

    /** The changes that one wait or watch has yet to take. */
    final class Reader {
        private final Optional<WorkloadKey> key;
        private final Predicate<WorkloadChange> wants;
        private @Nullable Link first;
        private @Nullable Link last;
        private int size;
        private boolean ended;
        private Sinks.@Nullable Empty<Void> wakeUp;

        private Reader(Optional<WorkloadKey> key, Predicate<WorkloadChange> wants) {
            this.key = key;
            this.wants = wants;
        }

        /** Completes once there is a change to take, or the reader has ended. It may complete on the loop's thread. */
        Mono<Void> nextChange() {
            synchronized (ChangeFeed.this) {
                if (first != null || ended) {
                    return Mono.empty();
                }
                wakeUp = Sinks.empty();
                return wakeUp.asMono();
            }
        }

        /** The next few changes, oldest first. */
        List<Change> take() {
            synchronized (ChangeFeed.this) {
                List<Change> batch = new ArrayList<>();
                long bytes = 0;
                while (first != null && bytes < BYTES_PER_BATCH) {
                    batch.add(first.change);
                    bytes += first.change.bytes;
                    drop(first);
                }
                return batch;
            }
        }

        /** Whether the reader has ended, so that later changes may be missed, and its backlog has been taken. */
        boolean isOver() {
            synchronized (ChangeFeed.this) {
                return ended && first == null;
            }
        }

        private void add(Change change) {
            Link link = new Link(change);
            if (last == null) {
                first = link;
            } else {
                last.next = link;
            }
            last = link;
            backlogBytes += BYTES_PER_LINK + (change.readers++ == 0 ? change.bytes : 0);
            if (++size > MAX_BACKLOG) {
                cutOff();
            }
            wake();
        }

        private void drop(Link oldest) {
            first = oldest.next;
            last = first == null ? null : last;
            size--;
            backlogBytes -= BYTES_PER_LINK + (--oldest.change.readers == 0 ? oldest.change.bytes : 0);
        }

        private long oldestVersion() {
            return first == null ? Long.MAX_VALUE : first.change.version;
        }

        private void cutOff() {
            while (first != null) {
                drop(first);
            }
            end();
        }

        private void end() {
            ended = true;
            wake();
        }

        private void wake() {
            Sinks.Empty<Void> waiting = wakeUp;
            wakeUp = null;
            if (waiting != null) {
                waiting.tryEmitEmpty();
            }
        }
    }

    ChangeFeed(LimitSettings limits, SetAsideStore setAside) {
        this.maxBacklogBytes = limits.budget().watchBacklogBytes();
        this.setAside = setAside;
    }

    /** Changes are kept from before {@code body} is called, so it can read the database without a gap. */
    <T> Flux<T> follow(Predicate<WorkloadChange> wants, Function<Reader, Flux<T>> body) {
        return Flux.using(() -> add(new Reader(Optional.empty(), wants)), body, this::remove);
    }

    <T> Flux<T> follow(WorkloadKey key, Function<Reader, Flux<T>> body) {
        return Flux.using(() -> add(new Reader(Optional.of(key), change -> true)), body, this::remove);
    }

    @Override
    public void committed(TurnChanges changes) {
        List<WorkloadReads.Version> others = setAside.written();
        Set<WorkloadKey> deleted = others.stream()
                .filter(other -> other.view() == null)
                .map(WorkloadReads.Version::key)
                .collect(Collectors.toSet());
        publish(changes.workloads().stream()
                .filter(change -> !deleted.contains(change.after().key()))
                .toList());
        others.forEach(this::publishSetAside);
    }

    /** Every watch gets the change, since what the workload was before may not be known. */
    private synchronized void publishSetAside(WorkloadReads.Version change) {
        Change shared = new Change(change);
        Stream.concat(readersOf(Optional.of(change.key())).stream(), readersOf(Optional.empty()).stream())
                .filter(reader -> !reader.ended)
                .toList()
                .forEach(reader -> reader.add(shared));
    }

    /** Cuts off slow watches before it adds the changes, so that one large commit alone cuts off no watch. */
    synchronized void publish(List<WorkloadChange> changes) {
        if (backlogBytes > maxBacklogBytes && !changes.isEmpty()) {
            readersOf(Optional.empty()).stream()
                    .filter(watch -> watch.first != null)
                    .sorted(Comparator.comparingLong(Reader::oldestVersion))
                    .forEachOrdered(watch -> {
                        if (backlogBytes > maxBacklogBytes) {
                            watch.cutOff();
                        }
                    });
        }
        for (WorkloadChange change : changes) {
            List<Reader> concerned =
                    new ArrayList<>(readersOf(Optional.of(change.after().key())));
            concerned.addAll(readersOf(Optional.empty()));
            concerned.removeIf(reader -> reader.ended || !reader.wants.test(change));
            if (!concerned.isEmpty() && change.changesState()) {
                Change shared = new Change(change);
                concerned.forEach(reader -> reader.add(shared));
            }
        }
    }

    @Override
    public synchronized void interrupted() {
        readers.values().stream().flatMap(Set::stream).toList().forEach(Reader::end);
    }

    @Override
    public void retired() {
        interrupted();
    }

    private Set<Reader> readersOf(Optional<WorkloadKey> key) {
        return readers.getOrDefault(key, Set.of());
    }

    private synchronized Reader add(Reader reader) {
        readers.computeIfAbsent(reader.key, key -> new HashSet<>()).add(reader);
        return reader;
    }

    private synchronized void remove(Reader reader) {
        reader.wakeUp = null;
        reader.cutOff();
        readers.computeIfPresent(reader.key, (key, all) -> all.remove(reader) && all.isEmpty() ? null : all);
    }
}
