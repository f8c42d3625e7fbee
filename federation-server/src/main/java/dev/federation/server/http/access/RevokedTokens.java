package dev.federation.server.http.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Tells cached lookups and open streams of a revoked token. */
final class RevokedTokens {
    private final Sinks.Many<String> announced = Sinks.many().multicast().directBestEffort();
    private final Cache<String, Boolean> recent;

    /** Remembers each revocation for {@code memory}, which must be longer than an earlier lookup can stay in use. */
    RevokedTokens(Duration memory) {
        this.recent = Caffeine.newBuilder().expireAfterWrite(memory).build();
    }

    /** Synchronized because a sink takes one signal at a time. */
    synchronized void add(String subject) {
        recent.put(subject, true);
        announced.emitNext(subject, Sinks.EmitFailureHandler.FAIL_FAST);
    }

    boolean contains(String subject) {
        return recent.getIfPresent(subject) != null;
    }

    /**
     * Completes once the subject is revoked. It subscribes before it checks the recent revocations, so that none is
     * missed in between.
     */
    Mono<Void> of(String subject) {
        return Mono.firstWithSignal(
                announced.asFlux().filter(subject::equals).next().then(),
                Mono.defer(() -> contains(subject) ? Mono.empty() : Mono.never()));
    }
}
