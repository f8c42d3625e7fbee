package dev.federation.server.http.limits;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Parses bodies off the event loops. Bodies that are large, or may expand, are parsed only as many at a time as the
 * heap has room for.
 */
public final class ParserPool {
    private static final int LIGHT_BYTES = 32 << 10;
    private static final int HEAVY_AT_ONCE = atOnce(1 << 30);

    /**
     * An override's {@code copy} operation multiplies what it copies. An escape or UTF-16 could hide the word
     * "overrides", so those match too.
     */
    private static final Pattern MAY_HAVE_OVERRIDES = Pattern.compile("overrides|\\\\[xuU\\r\\n]|\\x00");

    /** The queues of both schedulers are bounded by {@link BodyMemory} and by the limit on open requests. */
    private static final Scheduler LIGHT = threads("federation-parser", Math.max(2, atOnce(128 << 20)));

    private static final Scheduler HEAVY = threads("federation-large-parser", HEAVY_AT_ONCE);
    private static final Semaphore LARGE_TREES = new Semaphore(HEAVY_AT_ONCE, true);

    private ParserPool() {}

    public static <T> Mono<T> parse(byte[] body, Function<byte[], T> parser) {
        return body.length > LIGHT_BYTES || mayExpand(body)
                ? Mono.fromCallable(() -> withLargeTreePermit(() -> parser.apply(body)))
                        .subscribeOn(HEAVY)
                : Mono.fromCallable(() -> parser.apply(body)).subscribeOn(LIGHT);
    }

    /** Runs work that builds a large tree, once there is room for one. Blocks, and must not be nested. */
    public static <T> T withLargeTreePermit(Supplier<T> work) {
        LARGE_TREES.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            LARGE_TREES.release();
        }
    }

    /**
     * With YAML aliases or overrides, a few lines can grow as large as any bundle. A shell's {@code &&} is not taken
     * for an anchor.
     */
    private static boolean mayExpand(byte[] body) {
        boolean anchor = false;
        boolean alias = false;
        for (int i = 0; i + 1 < body.length; i++) {
            anchor |= body[i] == '&' && body[i + 1] != '&' && body[i + 1] != ' ';
            alias |= body[i] == '*';
        }
        return (anchor && alias)
                || MAY_HAVE_OVERRIDES
                        .matcher(new String(body, StandardCharsets.ISO_8859_1))
                        .find();
    }

    private static int atOnce(long heapBytesEach) {
        Runtime runtime = Runtime.getRuntime();
        return (int) Math.max(1, Math.min(runtime.availableProcessors(), runtime.maxMemory() / heapBytesEach));
    }

    private static Scheduler threads(String name, int count) {
        return Schedulers.fromExecutorService(Executors.newFixedThreadPool(count, work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        }));
    }
}
