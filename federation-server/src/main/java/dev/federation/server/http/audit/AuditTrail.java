package dev.federation.server.http.audit;

import dev.federation.api.json.Json;
import dev.federation.api.rest.AuditEntry;
import dev.federation.server.ops.logging.LogQueue;
import dev.federation.server.ops.settings.AuditSettings;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.store.database.Blocking;
import dev.federation.server.store.database.DatabaseFault;
import jakarta.annotation.PreDestroy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/**
 * Writes audit entries to the database and the log. Refusals are stored in batches, so that they do not cost a commit
 * each.
 */
@Component
public final class AuditTrail {
    /** The manual names this logger, so it does not follow the package. */
    private static final Logger LOG = LoggerFactory.getLogger("dev.federation.server.audit");

    private static final int MAX_WAITING = 10_000;

    private final AuditStore store;
    private final AuditSettings settings;
    private final boolean paused;
    private final LogQueue lines;
    private final Lease lease;
    private final BlockingQueue<AuditEntry> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicLong dropped = new AtomicLong();

    AuditTrail(AuditStore store, AuditSettings settings, FederationProperties properties, LogQueue lines, Lease lease) {
        this.lease = lease;
        this.lines = lines;
        this.store = store;
        this.settings = settings;
        this.paused = properties.startPaused();
    }

    /** Stores the entries in the caller's transaction. After the commit, the caller must {@link #log} them. Blocks. */
    public void write(List<AuditEntry> entries) {
        store.add(entries);
    }

    public void log(AuditEntry entry) {
        lines.add(() -> writeLine(entry));
    }

    private static void writeLine(AuditEntry entry) {
        LOG.atInfo()
                .addKeyValue("audit", Json.MAPPER.convertValue(entry, Map.class))
                .log(
                        "{}{}: {} {}{} by {} from {}",
                        entry.outcome(),
                        entry.status() == null ? "" : " " + entry.status(),
                        entry.method(),
                        entry.path(),
                        entry.name() == null ? "" : " (" + entry.name() + ")",
                        entry.subject(),
                        entry.address());
    }

    /**
     * Stores the entry even if the caller hangs up. It never fails, since the change has been made: on an error the
     * entry is queued.
     */
    Mono<Void> writeNow(AuditEntry entry) {
        log(entry);
        Mono<Void> write = Blocking.call(() -> {
                    store.add(List.of(entry));
                    return entry;
                })
                .doOnError(failure -> enqueue(entry))
                .onErrorComplete()
                .then();
        return Mono.fromFuture(write.toFuture(), true);
    }

    void writeSoon(AuditEntry entry) {
        log(entry);
        enqueue(entry);
    }

    /** Stores the queued entries, which stay queued if that fails. Blocks. */
    synchronized void flush() {
        List<AuditEntry> batch = List.copyOf(waiting);
        store.add(batch);
        batch.forEach(stored -> waiting.remove());
    }

    @PreDestroy
    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void writeBehind() {
        long lost = dropped.getAndSet(0);
        if (lost > 0) {
            LOG.warn("{} audit entries are only in this log, since {} were waiting already", lost, MAX_WAITING);
        }
        try {
            flush();
        } catch (DataAccessException e) {
            if (!DatabaseFault.isReported(e)) {
                LOG.warn("Cannot store {} audit entries yet: {}", waiting.size(), e.toString());
            }
        }
    }

    /** A standby deletes nothing, nor does a server that is paused after a restore. */
    @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.SECONDS)
    void deleteExpired() {
        try {
            if (!paused && lease.isHeld()) {
                store.deleteSomeBefore(Instant.now().minus(settings.retention()));
            }
        } catch (DataAccessException e) {
            LOG.warn("Cannot delete expired audit entries yet: {}", e.toString());
        }
    }

    private void enqueue(AuditEntry entry) {
        if (!waiting.offer(entry)) {
            dropped.incrementAndGet();
        }
    }
}
