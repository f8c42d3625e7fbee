package dev.federation.server.runtime.lease;

import static java.util.Objects.requireNonNullElse;

import dev.federation.server.ops.settings.LeaseSettings;
import dev.federation.server.ops.settings.StartupException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.stereotype.Component;

/** Renews or acquires the lease, on a thread of its own. */
@Component
final class LeaseKeeper implements SmartLifecycle {
    /** How soon a standby notices a free lease. */
    private static final Duration LOOK_EVERY = Duration.ofMillis(200);

    private static final int RENEWALS_PER_DURATION = 5;

    private final Lease lease;
    private final LeaseSettings settings;
    private final Environment environment;
    private volatile @Nullable ThreadPoolTaskScheduler thread;
    private volatile @Nullable Future<?> ticks;
    private long renewAtNanos = System.nanoTime();

    LeaseKeeper(Lease lease, LeaseSettings settings, Environment environment) {
        this.lease = lease;
        this.settings = settings;
        this.environment = environment;
    }

    @Override
    public void start() {
        lease.renewOrAcquire(true);
        ThreadPoolTaskScheduler started = new ThreadPoolTaskScheduler();
        started.setThreadNamePrefix("federation-lease-");
        started.initialize();
        ticks = started.scheduleWithFixedDelay(this::tick, LOOK_EVERY);
        thread = started;
    }

    @EventListener(condition = "#event.applicationContext.serverNamespace == null")
    void listening(WebServerInitializedEvent event) {
        if (environment.containsProperty("spring.datasource.url")) {
            lease.listensAt(
                    new InetSocketAddress(ownHost(), event.getWebServer().getPort()));
        }
    }

    @Override
    public void stop() {
        Optional.ofNullable(ticks).ifPresent(future -> future.cancel(false));
        Optional.ofNullable(thread).ifPresent(ThreadPoolTaskScheduler::initiateShutdown);
        thread = null;
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    /** Starts before the loop, so that a lone server has loaded its state before it takes requests. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.START_STOP_LIFECYCLE_PHASE - 2;
    }

    private void tick() {
        if (lease.needsEarlyCheck() || System.nanoTime() - renewAtNanos >= 0) {
            renewAtNanos = System.nanoTime() + settings.duration().toNanos() / RENEWALS_PER_DURATION;
            lease.renewOrAcquire(false);
        }
    }

    private InetAddress ownHost() {
        String named = requireNonNullElse(settings.peerHost(), environment.getProperty("server.address", ""));
        try {
            InetAddress given = named.isBlank() ? null : InetAddress.getByName(named);
            InetAddress own = given == null || given.isAnyLocalAddress() ? InetAddress.getLocalHost() : given;
            // Drop the host name, which another machine may not be able to resolve.
            return InetAddress.getByAddress(own.getAddress());
        } catch (UnknownHostException e) {
            if (settings.peerHost() != null) {
                throw new StartupException("federation.lease.peer-host cannot be looked up: " + e.getMessage(), e);
            }
            return InetAddress.getLoopbackAddress();
        }
    }
}
