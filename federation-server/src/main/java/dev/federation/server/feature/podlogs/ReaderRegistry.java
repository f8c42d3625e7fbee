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

/** Knows who reads each workload's log, and how far each has come. Thread-safe, and never blocks. */
@Component
final class ReaderRegistry {
    /** How long lines are kept for a reader that has lost its connection. */
    static final Duration TIME_TO_RETURN = Duration.ofSeconds(30);

    /** What has been read for a client may still be in buffers, and is needed again if the connection breaks. */
    private static final long IN_TRANSIT_BYTES = 8 << 20;

    private final Map<UUID, Set<Registration>> registrations = new ConcurrentHashMap<>();

    /** One reader's progress in a log, and the means to wake that reader. */
    static final class Registration {
        private final AtomicBoolean workloadChanged = new AtomicBoolean(true);
        private volatile Sinks.Empty<Void> wakeUp = Sinks.empty();
        private final boolean hasReader;
        private volatile long readBytes;

        private Registration(boolean hasReader) {
            this.hasReader = hasReader;
        }

        /** Completes at the first change after this call. So call it before reading, and subscribe afterwards. */
        Mono<Void> nextChange() {
            Sinks.Empty<Void> next = Sinks.empty();
            wakeUp = next;
            return next.asMono().publishOn(Schedulers.parallel());
        }

        void wake() {
            wakeUp.tryEmitEmpty();
        }

        /** Whether the workload has changed since this was last asked. */
        boolean takeChange() {
            return workloadChanged.getAndSet(false);
        }

        void readUpTo(long bytes) {
            readBytes = bytes;
        }
    }

    /** A registration without a reader only keeps the log's lines for a client that may reconnect. */
    Registration register(UUID workload, boolean taken) {
        Registration registration = new Registration(taken);
        registrations.compute(workload, (id, known) -> {
            Set<Registration> all = known == null ? ConcurrentHashMap.newKeySet() : known;
            all.add(registration);
            return all;
        });
        return registration;
    }

    void unregister(UUID workload, Registration registration) {
        registrations.computeIfPresent(workload, (id, all) -> all.remove(registration) && all.isEmpty() ? null : all);
    }

    boolean isReading(UUID workload) {
        return registrationsOf(workload).stream().anyMatch(registration -> registration.hasReader);
    }

    /** The first byte that some reader may still need. */
    long neededFrom(UUID workload) {
        return registrationsOf(workload).stream()
                .mapToLong(registration -> registration.readBytes - IN_TRANSIT_BYTES)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    void logChanged(UUID workload) {
        registrationsOf(workload).forEach(Registration::wake);
    }

    void workloadChanged(UUID workload) {
        registrationsOf(workload).forEach(registration -> registration.workloadChanged.set(true));
        logChanged(workload);
    }

    void anyMayHaveChanged() {
        registrations.keySet().forEach(this::workloadChanged);
    }

    private Set<Registration> registrationsOf(UUID workload) {
        return registrations.getOrDefault(workload, Set.of());
    }
}
