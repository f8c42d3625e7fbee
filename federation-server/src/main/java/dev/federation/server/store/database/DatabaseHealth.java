package dev.federation.server.store.database;

import dev.federation.server.ops.settings.DataDirectory;
import java.io.File;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/**
 * What is wrong with the database now, if anything. The server is unready during a fault. Its start and its end are
 * logged here, so nothing else needs to log each failed try.
 */
@Component("database")
public final class DatabaseHealth implements ReactiveHealthIndicator {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseHealth.class);

    /** Below this, the embedded database is given no more writes. */
    private static final long LEAST_FREE_BYTES = 1 << 20;

    /** PostgreSQL stops if it cannot make a WAL file of 16 MiB, and the server may see only a broken connection. */
    private static final long WAL_FILE_BYTES = 17 << 20;

    /** Null with an external database. */
    private final @Nullable File embeddedFiles;

    private volatile @Nullable DatabaseFault fault;

    DatabaseHealth(@Nullable DataDirectory directory) {
        embeddedFiles = directory == null ? null : directory.database().toFile();
    }

    public Optional<DatabaseFault> fault() {
        return Optional.ofNullable(fault);
    }

    /** The fault, if it is one that only a write can show to be over. */
    public Optional<DatabaseFault> writeFault() {
        return fault().filter(DatabaseFault::refusesWrites);
    }

    public void failed(Throwable failure) {
        DatabaseFault found = DatabaseFault.of(failure).orElse(DatabaseFault.UNAVAILABLE);
        begin(
                found == DatabaseFault.UNAVAILABLE && hasLessRoomThan(WAL_FILE_BYTES) ? DatabaseFault.DISK_FULL : found,
                NestedExceptionUtils.getMostSpecificCause(failure).toString());
    }

    /** Notices that the embedded database's disk is full before a write fails. */
    public void checkDisk() {
        if (hasLessRoomThan(LEAST_FREE_BYTES)) {
            begin(DatabaseFault.DISK_FULL, "less than 1 MiB is free in " + embeddedFiles);
        }
    }

    /** Ends that fault, unless another has taken its place. */
    public synchronized void recoveredFrom(DatabaseFault over) {
        if (fault == over) {
            fault = null;
            LOG.info("The database works again");
        }
    }

    @Override
    public Mono<Health> health() {
        return Mono.fromSupplier(() -> (fault == null ? Health.up() : Health.down()).build());
    }

    /**
     * Records a fault. A fault that refuses writes is not replaced by the failed connections that follow, since it
     * explains them.
     */
    private synchronized void begin(DatabaseFault found, String evidence) {
        if (fault == null || (found != fault && found.refusesWrites())) {
            fault = found;
            LOG.error("Not ready, since {}: {}", found.message(), evidence);
        }
    }

    /** A file system that reports no size is never taken to be full. */
    private boolean hasLessRoomThan(long bytes) {
        return embeddedFiles != null && embeddedFiles.getTotalSpace() > 0 && embeddedFiles.getUsableSpace() < bytes;
    }
}
