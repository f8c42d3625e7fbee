package dev.federation.server.feature.podlogs;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Who is reading each workload's log, and how far they are. Any thread may call it, and no call blocks. */
@Component
final class Audience {
    /** How long a place is kept for a reader who has lost the connection. */
    static final Duration TIME_TO_RETURN = Duration.ofSeconds(30);

    /** What has been read for a client may still be in buffers, and is needed again if the connection breaks. */
    private static final long IN_TRANSIT_BYTES = 8 << 20;

    private final Map<UUID, Set<Seat>> seats = new ConcurrentHashMap<>();

    /** One reader's place. */
    static final class Seat {
        private final AtomicBoolean workloadChanged = new AtomicBoolean(true);
        private volatile Sinks.Empty<Void> bell = Sinks.empty();
        private final boolean taken;
        private volatile long readBytes;

        private Seat(boolean taken) {
            this.taken = taken;
        }

        /** Completes at the first news after this call. So call it before looking, and subscribe after. */
        Mono<Void> news() {
            Sinks.Empty<Void> next = Sinks.empty();
            bell = next;
            return next.asMono().publishOn(Schedulers.parallel());
        }

        void wake() {
            bell.tryEmitEmpty();
        }

        /** Whether the workload has changed since this was last asked. */
        boolean takeChange() {
            return workloadChanged.getAndSet(false);
        }

        void readUpTo(long bytes) {
            readBytes = bytes;
        }
    }

    /** A seat that is not taken only keeps the log for whoever may come. */
    Seat enter(UUID workload, boolean taken) {
        Seat seat = new Seat(taken);
        seats.compute(workload, (id, known) -> {
            Set<Seat> all = known == null ? ConcurrentHashMap.newKeySet() : known;
            all.add(seat);
            return all;
        });
        return seat;
    }

    void leave(UUID workload, Seat seat) {
        seats.computeIfPresent(workload, (id, all) -> all.remove(seat) && all.isEmpty() ? null : all);
    }

    boolean isReading(UUID workload) {
        return seatsOf(workload).stream().anyMatch(seat -> seat.taken);
    }

    /** The first byte that some reader may still need. */
    long neededFrom(UUID workload) {
        return seatsOf(workload).stream()
                .mapToLong(seat -> seat.readBytes - IN_TRANSIT_BYTES)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    void logChanged(UUID workload) {
        seatsOf(workload).forEach(Seat::wake);
    }

    void workloadChanged(UUID workload) {
        seatsOf(workload).forEach(seat -> seat.workloadChanged.set(true));
        logChanged(workload);
    }

    void anyMayHaveChanged() {
        seats.keySet().forEach(this::workloadChanged);
    }

    private Set<Seat> seatsOf(UUID workload) {
        return seats.getOrDefault(workload, Set.of());
    }
}
