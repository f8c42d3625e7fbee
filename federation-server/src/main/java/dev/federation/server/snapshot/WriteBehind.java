package dev.federation.server.snapshot;

import dev.federation.server.loop.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Stores the snapshots that have changed. The loop only copies them, one in a turn. */
@Component
final class WriteBehind {
    private static final Logger LOG = LoggerFactory.getLogger(WriteBehind.class);

    private final Loop loop;
    private final SnapshotStore store;
    /** A cluster stays here until its snapshot is stored, so a failed write is made again. */
    private final Set<String> unsaved = new LinkedHashSet<>();

    WriteBehind(Loop loop, SnapshotStore store) {
        this.loop = loop;
        this.store = store;
    }

    @Scheduled(fixedDelay = 3, timeUnit = TimeUnit.SECONDS)
    synchronized void saveFromTimeToTime() {
        try {
            save();
        } catch (RuntimeException e) {
            if (!unsaved.isEmpty() && loop.isActive()) {
                LOG.warn("Cannot store the snapshots of {} yet: {}", unsaved, e.toString());
            }
        }
    }

    /** Blocks. */
    synchronized void save() {
        loop.ask(plane -> plane.snapshots().takeUnsaved()).blockOptional().ifPresent(unsaved::addAll);
        for (String cluster : List.copyOf(unsaved)) {
            loop.ask(plane -> plane.snapshots().copy(cluster))
                    .blockOptional()
                    .flatMap(Function.identity())
                    .ifPresent(facts -> store.save(cluster, facts));
            unsaved.remove(cluster);
        }
    }
}
