package dev.federation.server.workload;

import dev.federation.server.control.Changes;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.loop.Participant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Hands committed changes to whoever waits or watches. A reader that falls behind is cut off, and delays nobody. */
@Component
final class ChangeFeed implements Participant {
    private static final int MAX_BACKLOG = 10_000;

    /** Waits are many and watches few, so only waits are found by name. */
    private final Map<Optional<WorkloadKey>, Set<Reader>> readers = new ConcurrentHashMap<>();

    private static final class Reader {
        final Optional<WorkloadKey> subject;
        final Predicate<WorkloadChange> wants;
        final Sinks.Many<WorkloadChange> backlog =
                Sinks.many().unicast().onBackpressureBuffer(new LinkedBlockingQueue<>(MAX_BACKLOG));

        Reader(Optional<WorkloadKey> subject, Predicate<WorkloadChange> wants) {
            this.subject = subject;
            this.wants = wants;
        }

        void offer(WorkloadChange change) {
            if (wants.test(change) && backlog.tryEmitNext(change).isFailure()) {
                backlog.tryEmitComplete();
            }
        }
    }

    /**
     * Changes are kept from before {@code reader} is called, so it can read the database without a gap. They complete
     * when some may have been missed.
     */
    <T> Flux<T> follow(Predicate<WorkloadChange> wants, Function<Flux<WorkloadChange>, Flux<T>> reader) {
        return follow(Optional.empty(), wants, reader);
    }

    <T> Flux<T> follow(WorkloadKey key, Function<Flux<WorkloadChange>, Flux<T>> reader) {
        return follow(Optional.of(key), change -> true, reader);
    }

    private <T> Flux<T> follow(
            Optional<WorkloadKey> subject,
            Predicate<WorkloadChange> wants,
            Function<Flux<WorkloadChange>, Flux<T>> body) {
        return Flux.using(
                () -> add(new Reader(subject, wants)),
                reader -> body.apply(reader.backlog.asFlux().hide().publishOn(Schedulers.parallel())),
                this::remove);
    }

    @Override
    public void committed(Changes changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (change.changesState()) {
                readers.getOrDefault(Optional.of(change.after().key()), Set.of())
                        .forEach(reader -> reader.offer(change));
                readers.getOrDefault(Optional.empty(), Set.of()).forEach(reader -> reader.offer(change));
            }
        }
    }

    @Override
    public void interrupted() {
        readers.values().forEach(all -> all.forEach(reader -> reader.backlog.tryEmitComplete()));
    }

    @Override
    public void retired() {
        interrupted();
    }

    private Reader add(Reader reader) {
        readers.compute(reader.subject, (subject, known) -> {
            Set<Reader> all = known == null ? ConcurrentHashMap.newKeySet() : known;
            all.add(reader);
            return all;
        });
        return reader;
    }

    private void remove(Reader reader) {
        readers.computeIfPresent(reader.subject, (subject, all) -> all.remove(reader) && all.isEmpty() ? null : all);
    }
}
