package dev.federation.server.runtime.lease;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.ops.settings.LeaseSettings;
import dev.federation.server.store.database.DatabaseConnections;
import dev.federation.server.store.database.DatabaseFault;
import dev.federation.server.store.database.DatabaseHealth;
import dev.federation.server.store.encryption.ManifestCipher;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/**
 * This server's hold on the lease. The local clock decides only when the server stops answering. The database decides
 * whether it may write, in the {@link WriteFence}. The synchronized methods block.
 */
@Component
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final Duration TRY_WRITING_EVERY = Duration.ofSeconds(1);

    private static final Leadership VACANT = new Leadership.NoServer("no server is active at the moment");
    private static final Leadership OLD_KEY =
            new Leadership.NoServer("federation.encryption-key has been changed, and this server has the old one");

    private static final Leadership OLD_SCHEMA = new Leadership.NoServer("a newer server has migrated the database");

    private final UUID self = UUID.randomUUID();
    private final List<Consumer<Leadership>> listeners = new CopyOnWriteArrayList<>();
    private final LeaseTable table;
    private final DatabaseHealth health;
    private final Duration duration;
    private final int keyGeneration;
    private final int migrations;
    /** With the embedded database, the lock on the data directory proves that any other holder is dead. */
    private final boolean alone;

    private volatile @Nullable Term term;
    private volatile Leadership announced = VACANT;
    private volatile @Nullable InetSocketAddress address;
    private boolean resigned;
    private long tryWritingAtNanos = System.nanoTime();

    private record Term(long epoch, long endsAtNanos) {
        boolean runs() {
            return endsAtNanos - System.nanoTime() > 0;
        }
    }

    Lease(
            HikariDataSource pool,
            DatabaseConnections connections,
            DatabaseHealth health,
            LeaseSettings settings,
            ManifestCipher cipher,
            @Nullable DataDirectory directory) {
        duration = settings.duration();
        this.health = health;
        table = new LeaseTable(pool, connections, self, duration);
        keyGeneration = cipher.generation();
        migrations = table.read().migrations();
        alone = directory != null;
    }

    public Leadership leadership() {
        Leadership known = announced;
        return known instanceof Leadership.ThisServer && epoch().isEmpty() ? noServer() : known;
    }

    public boolean isHeld() {
        return leadership() instanceof Leadership.ThisServer;
    }

    /** The epoch of this server's term. Empty if it has no term, has not renewed it in time, or cannot write. */
    public OptionalLong epoch() {
        Term current = term;
        return current != null && current.runs() && health.writeFault().isEmpty()
                ? OptionalLong.of(current.epoch())
                : OptionalLong.empty();
    }

    /** What a caller is told while this server is not active. */
    public ApiProblem refusal() {
        String why = leadership() instanceof Leadership.NoServer none
                ? none.why()
                : "this connection does not lead to the active server";
        return ApiProblem.unavailable(why + "; try again shortly");
    }

    /** The listener must not block. */
    public void onChange(Consumer<Leadership> listener) {
        listeners.add(listener);
    }

    /**
     * Starts a new term, which ends any of this server's transactions that are still open. What the server reads next
     * is therefore final.
     */
    public synchronized long startNewTerm() {
        if (resigned || health.writeFault().isPresent() || !take(null)) {
            throw refusal();
        }
        return requireNonNull(term).epoch();
    }

    /** Gives up the lease for good. A standby takes over when it next checks. */
    public synchronized void resign() {
        resigned = true;
        if (term != null) {
            term = null;
            announce(VACANT);
            try {
                table.release();
            } catch (DataAccessException e) {
                LOG.warn("Cannot give up the lease, which will run out by itself: {}", e.toString());
            }
        }
    }

    UUID self() {
        return self;
    }

    /** Records where this server listens. A holder with the same address must be dead, so its lease is taken. */
    synchronized void listensAt(InetSocketAddress own) {
        address = own;
        renewOrAcquire(true);
    }

    /** Renews the lease, or takes it if it is free, or else learns who has it. */
    synchronized void renewOrAcquire(boolean starting) {
        health.checkDisk();
        try {
            if (canWrite()) {
                if (!renew()) {
                    acquireIfFree(starting);
                }
                health.fault().filter(fault -> !fault.refusesWrites()).ifPresent(health::recoveredFrom);
            }
        } catch (DataAccessException e) {
            health.failed(e);
        }
        if (health.fault().isPresent()) {
            stepDown();
        }
    }

    /** Whether {@link #renewOrAcquire} should run before the next renewal is due. */
    boolean needsEarlyCheck() {
        return !isHeld() || health.fault().isPresent();
    }

    @Override
    public void close() {
        resign();
        table.close();
    }

    /** After a refused write the term is over, and no other starts until a trial write has succeeded. */
    private boolean canWrite() {
        DatabaseFault fault = health.writeFault().orElse(null);
        if (fault == null) {
            return true;
        }
        stepDown();
        if (System.nanoTime() - tryWritingAtNanos < 0) {
            return false;
        }
        tryWritingAtNanos = System.nanoTime() + TRY_WRITING_EVERY.toNanos();
        if (fault == DatabaseFault.DISK_FULL) {
            table.tryStoring();
        } else {
            table.tryWriting();
        }
        health.recoveredFrom(fault);
        return true;
    }

    /**
     * Ends the term, unless it is still valid. A standby goes on forwarding, since the active server may still reach
     * the database.
     */
    private void stepDown() {
        if (epoch().isEmpty() && !(announced instanceof Leadership.OtherServer)) {
            term = null;
            announce(noServer());
        }
    }

    private Leadership noServer() {
        return health.fault()
                .<Leadership>map(fault -> new Leadership.NoServer(fault.message()))
                .orElse(VACANT);
    }

    private boolean renew() {
        Term current = term;
        // A lapsed term is not resumed, since meanwhile either no server was listening or another one was.
        return current != null
                && extend(() -> current.runs() && table.renew(current.epoch(), address)
                        ? Optional.of(current.epoch())
                        : Optional.empty());
    }

    private void acquireIfFree(boolean starting) {
        LeaseTable.Row row = table.read();
        UUID holder = row.holder();
        InetSocketAddress there = resolved(row.address());
        boolean sameAddress = there != null && there.equals(address);
        if (holder != null && !holder.equals(self) && !(starting && (alone || sameAddress))) {
            if (sameAddress && !(announced instanceof Leadership.OtherServer)) {
                LOG.warn(
                        "The active server has this one's address, {}; set" + " federation.lease.peer-host on both,"
                                + " and TLS or server.address if they are on different machines",
                        there);
            }
            announce(new Leadership.OtherServer(holder, sameAddress || address == null ? null : there));
        } else if (row.keyGeneration() > keyGeneration) {
            announce(OLD_KEY);
        } else if (row.migrations() > migrations) {
            announce(OLD_SCHEMA);
        } else if (resigned || !take(holder)) {
            announce(VACANT);
        }
    }

    private boolean take(@Nullable UUID predecessor) {
        return extend(() -> table.take(predecessor, address));
    }

    /** The time counts from before the request, so the term ends here no later than in the database. */
    private boolean extend(Supplier<Optional<Long>> request) {
        long askedAtNanos = System.nanoTime();
        term = request.get()
                .map(epoch -> new Term(epoch, askedAtNanos + duration.toNanos()))
                .orElse(null);
        if (term != null) {
            announce(new Leadership.ThisServer());
        } else if (announced instanceof Leadership.ThisServer) {
            announce(VACANT);
        }
        return term != null;
    }

    private static @Nullable InetSocketAddress resolved(@Nullable InetSocketAddress named) {
        InetSocketAddress found = named == null ? null : new InetSocketAddress(named.getHostString(), named.getPort());
        return found == null || found.isUnresolved() ? null : found;
    }

    private void announce(Leadership next) {
        if (next.equals(announced)) {
            return;
        }
        announced = next;
        if (next instanceof Leadership.OtherServer other) {
            LOG.info("Standing by{}", other.address() == null ? "" : ", and forwarding to " + other.address());
        } else if (next instanceof Leadership.NoServer none) {
            LOG.atLevel(resigned || health.fault().isPresent() ? Level.DEBUG : Level.WARN)
                    .log("Not active: {}", none.why());
        } else {
            LOG.info("This server is active");
        }
        listeners.forEach(listener -> listener.accept(next));
    }
}
