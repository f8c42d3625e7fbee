package dev.federation.server.feature.workload.storage;

import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.runtime.loop.ControlLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/**
 * Deletes workloads that finished longer ago than {@code federation.retention}, with what they left in their cluster.
 * The tombstone of a deleted workload is kept as long again.
 */
@Component
final class WorkloadRetention {
    private static final Logger LOG = LoggerFactory.getLogger(WorkloadRetention.class);
    static final int BATCH = 250;

    /** Short, since other scheduled tasks wait for this thread. */
    private static final Duration TIME_PER_RUN = Duration.ofSeconds(1);

    private final ControlLoop loop;
    private final WorkloadReads reads;
    private final TombstoneStore tombstones;
    private final FederationProperties properties;

    WorkloadRetention(
            ControlLoop loop, WorkloadReads reads, TombstoneStore tombstones, FederationProperties properties) {
        this.loop = loop;
        this.reads = reads;
        this.tombstones = tombstones;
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
            tombstones.expireSomeBefore(cutoff);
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

    /** One turn loads only a few large workloads, and refuses the rest. The next run finds those again. */
    private static boolean isLeftForLater(Throwable failure) {
        return failure instanceof ApiProblem problem && problem.status() == HttpStatus.TOO_MANY_REQUESTS;
    }

    /** Returns whether there may be more. */
    private boolean deleteSome(Instant cutoff) {
        List<WorkloadKey> expired = reads.idleBefore(cutoff, BATCH);
        Boolean any = Flux.fromIterable(expired)
                .flatMap(key -> loop.ask(
                                key,
                                plane -> !plane.recovery().awaitsMembers()
                                        && !plane.setAside().has(key)
                                        && plane.workloads().expire(key, cutoff))
                        .onErrorReturn(WorkloadRetention::isLeftForLater, false))
                .reduce(Boolean::logicalOr)
                .block();
        return expired.size() == BATCH && Boolean.TRUE.equals(any);
    }
}
