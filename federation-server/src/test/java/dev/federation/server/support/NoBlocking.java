package dev.federation.server.support;

import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingMethod;

/**
 * Fails a test during which BlockHound saw a blocking call on an event loop. Calls are noted rather than refused, since
 * a route might turn the error into a reply that the test expects.
 */
public final class NoBlocking implements BeforeEachCallback, AfterEachCallback {
    private static final Queue<Throwable> SEEN = new ConcurrentLinkedQueue<>();

    static {
        BlockHound.builder()
                .loadIntegrations()
                .blockingMethodCallback(NoBlocking::note)
                // A contended lock parks where a monitor would spin. Queues and caches hold theirs for no I/O.
                .allowBlockingCallsInside("java.util.concurrent.locks.ReentrantLock", "lock")
                .install();
    }

    /** Forgets what it returns. */
    public static List<Throwable> takeSeen() {
        return Stream.generate(SEEN::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        takeSeen();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        List<Throwable> seen = takeSeen();
        if (!seen.isEmpty()) {
            throw new AssertionError(seen.size() + " blocking calls on event loops", seen.get(0));
        }
    }

    private static void note(BlockingMethod method) {
        SEEN.add(new IllegalStateException(
                method + " on " + Thread.currentThread().getName()));
    }
}
