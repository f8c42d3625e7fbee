package dev.federation.server.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Tells cached lookups and open streams of a revoked token. */
final class Revocations {
    private final Sinks.Many<String> announced = Sinks.many().multicast().directBestEffort();
    private final Cache<String, Boolean> recent;

    /** @param memory longer than any lookup that was made before a revocation can still be in use */
    Revocations(Duration memory) {
        this.recent = Caffeine.newBuilder().expireAfterWrite(memory).build();
    }

    /** Synchronized because a sink takes one signal at a time. */
    synchronized void add(String tokenId) {
        recent.put(tokenId, true);
        announced.emitNext(tokenId, Sinks.EmitFailureHandler.FAIL_FAST);
    }

    boolean contains(String tokenId) {
        return recent.getIfPresent(tokenId) != null;
    }

    /** Listens before it looks back, so that no revocation falls between the two. */
    Mono<Void> of(String tokenId) {
        return Mono.firstWithSignal(
                announced.asFlux().filter(tokenId::equals).next().then(),
                Mono.defer(() -> contains(tokenId) ? Mono.empty() : Mono.never()));
    }
}
