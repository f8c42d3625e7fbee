package dev.federation.server.feature.snapshot;

import dev.federation.server.runtime.loop.ControlLoop;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Stores changed snapshots in the background, oldest change first. The loop only copies them, one in each turn. */
@Component
final class SnapshotWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWriter.class);

    /**
     * A run starts no further snapshot after this time, so that churn in a large fleet takes about a tenth of a core.
     */
    private static final Duration TIME_PER_RUN = Duration.ofMillis(250);

    private final ControlLoop loop;
    private final SnapshotStore store;
    /** A cluster stays here until its snapshot is stored, so a failed write is made again. */
    private final Set<String> unsaved = new LinkedHashSet<>();

    SnapshotWriter(ControlLoop loop, SnapshotStore store) {
        this.loop = loop;
        this.store = store;
    }

    @Scheduled(fixedDelay = 3, timeUnit = TimeUnit.SECONDS)
    synchronized void saveChanged() {
        try {
            loop.ask(plane -> plane.snapshots().takeUnsaved()).blockOptional().ifPresent(unsaved::addAll);
            long endNanos = System.nanoTime() + TIME_PER_RUN.toNanos();
            while (!unsaved.isEmpty() && System.nanoTime() - endNanos < 0) {
                save(unsaved.iterator().next());
            }
        } catch (RuntimeException e) {
            if (!unsaved.isEmpty() && loop.isActive()) {
                LOG.warn("Cannot store the snapshots of {} yet: {}", unsaved, e.toString());
            }
        }
    }

    /** Blocks. */
    synchronized void save(String cluster) {
        loop.ask(plane -> plane.snapshots().copy(cluster))
                .blockOptional()
                .flatMap(Function.identity())
                .ifPresent(facts -> store.save(cluster, facts));
        unsaved.remove(cluster);
    }
}
