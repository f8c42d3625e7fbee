package dev.federation.server.limits;

import java.util.concurrent.Executors;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Parses bodies off the event loops, and those that may swell only as many at a time as the heap has room for. */
public final class Parsing {
    private static final int LIGHT_BYTES = 32 << 10;
    private static final long HEAP_BYTES_PER_THREAD = 512 << 20;

    /** Its queue is bounded by {@link BodyMemory}. */
    private static final Scheduler HEAVY =
            Schedulers.fromExecutorService(Executors.newFixedThreadPool(threads(), work -> {
                Thread thread = new Thread(work, "federation-parser");
                thread.setDaemon(true);
                return thread;
            }));

    private Parsing() {}

    public static <T> Mono<T> of(byte[] body, Function<byte[], T> parser) {
        return Mono.fromCallable(() -> parser.apply(body))
                .subscribeOn(body.length > LIGHT_BYTES || mayHaveAliases(body) ? HEAVY : Schedulers.boundedElastic());
    }

    /** With aliases, a few lines of YAML grow as large as the largest bundle. A shell's {@code &&} is no anchor. */
    private static boolean mayHaveAliases(byte[] body) {
        boolean anchor = false;
        boolean alias = false;
        for (int i = 0; i + 1 < body.length; i++) {
            anchor |= body[i] == '&' && body[i + 1] != '&' && body[i + 1] != ' ';
            alias |= body[i] == '*';
        }
        return anchor && alias;
    }

    private static int threads() {
        Runtime runtime = Runtime.getRuntime();
        return (int) Math.max(1, Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_BYTES_PER_THREAD));
    }
}
