package dev.federation.server.workload;

import dev.federation.server.loop.Loop;
import dev.federation.server.settings.FederationProperties;
import java.time.Instant;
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
    private static final int BATCH = 250;

    private final Loop loop;
    private final WorkloadReads reads;
    private final FederationProperties properties;

    Retention(Loop loop, WorkloadReads reads, FederationProperties properties) {
        this.loop = loop;
        this.reads = reads;
        this.properties = properties;
    }

    /** A server that is paused after a restore deletes nothing. */
    @Scheduled(fixedDelay = 5, timeUnit = TimeUnit.SECONDS)
    void deleteExpired() {
        if (properties.startPaused() || !loop.isActive()) {
            return;
        }
        Instant cutoff = Instant.now().minus(properties.retention());
        try {
            Flux.fromIterable(reads.idleBefore(cutoff, BATCH))
                    .flatMap(key -> loop.ask(key, plane -> plane.workloads().expire(key, cutoff)))
                    .blockLast();
        } catch (RuntimeException e) {
            if (loop.isActive()) {
                LOG.warn("Cannot delete expired workloads yet: {}", e.toString());
            }
        }
    }
}
