package dev.federation.server.store.database;

import java.util.concurrent.Callable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Keeps database calls off the event loops. */
public final class Blocking {
    private Blocking() {}

    /** Runs the work, once subscribed to, on a thread that may block. A null result is an empty Mono. */
    public static <T> Mono<T> call(Callable<T> work) {
        return Mono.fromCallable(work).subscribeOn(Schedulers.boundedElastic());
    }
}
