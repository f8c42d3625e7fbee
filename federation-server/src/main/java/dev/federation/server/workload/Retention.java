package dev.federation.server.workload;

import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.loop.Loop;
import dev.federation.server.settings.FederationProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/**
 * Deletes workloads that finished longer ago than {@code federation.retention}, with what they left in their cluster.
 */
@Component
final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    static final int BATCH = 250;

    /** Other chores wait for this thread. */
    private static final Duration TIME_PER_RUN = Duration.ofSeconds(1);

    private final Loop loop;
    private final WorkloadReads reads;
    private final FederationProperties properties;

    Retention(Loop loop, WorkloadReads reads, FederationProperties properties) {
        this.loop = loop;
        this.reads = reads;
        this.properties = properties;
    }

    /** A server that is paused after a restore deletes nothing. */
    @Scheduled(fixedDelay = 2, timeUnit = TimeUnit.SECONDS)
    void deleteExpired() {
        if (properties.startPaused() || !loop.isActive()) {
            return;
        }
        Instant cutoff = Instant.now().minus(properties.retention());
        try {
            long endNanos = System.nanoTime() + TIME_PER_RUN.toNanos();
            boolean more = true;
            while (more && System.nanoTime() - endNanos < 0) {
                more = deleteSome(cutoff);
            }
        } catch (RuntimeException e) {
            if (loop.isActive()) {
                LOG.warn("Cannot delete expired workloads yet: {}", e.toString());
            }
        }
    }

    /** Returns whether there may be more. */
    private boolean deleteSome(Instant cutoff) {
        List<WorkloadKey> expired = reads.idleBefore(cutoff, BATCH);
        Boolean any = Flux.fromIterable(expired)
                .flatMap(key -> loop.ask(key, plane -> plane.workloads().expire(key, cutoff)))
                .reduce(Boolean::logicalOr)
                .block();
        return expired.size() == BATCH && Boolean.TRUE.equals(any);
    }
}
