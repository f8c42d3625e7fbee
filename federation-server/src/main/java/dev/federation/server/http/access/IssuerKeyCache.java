package dev.federation.server.http.access;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * One issuer's signing keys, fetched when needed. Callers share a fetch, and a pause follows each fetch, so made-up key
 * ids cannot flood the issuer. A token with an unknown id waits for the next fetch, so a new key is never refused.
 */
final class IssuerKeyCache {
    static final Duration PAUSE = Duration.ofSeconds(5);
    static final Duration FRESH_FOR = Duration.ofMinutes(5);
    /** How long known keys serve while the issuer is down. */
    static final Duration KEPT_FOR = Duration.ofHours(12);

    private final Mono<JWKSet> fetch;
    private final Scheduler time;
    private JWKSet known = new JWKSet();
    private CompletableFuture<JWKSet> latest = CompletableFuture.completedFuture(known);
    private long fetchedAtMillis;
    private long nextFetchAtMillis;
    private boolean failing;

    IssuerKeyCache(Mono<JWKSet> fetch, Scheduler time) {
        this.fetch = fetch;
        this.time = time;
    }

    /** The keys with this id, or all keys for null. Fails if no such key is cached and the fetch fails. */
    synchronized Mono<List<JWK>> withId(@Nullable String id) {
        long now = nowMillis();
        List<JWK> held = now - fetchedAtMillis < KEPT_FOR.toMillis() ? select(id) : List.of();
        if (!held.isEmpty() && now - fetchedAtMillis < FRESH_FOR.toMillis()) {
            return Mono.just(held);
        }
        if (latest.isDone() && !(failing && now < nextFetchAtMillis)) {
            latest = Mono.delay(Duration.ofMillis(Math.max(0, nextFetchAtMillis - now)), time)
                    .then(fetch)
                    .doOnNext(this::fetched)
                    .doOnError(failure -> failed())
                    .toFuture();
        }
        // Other requests may share the fetch, so a cancelled request must not cancel it.
        Mono<List<JWK>> afterFetch = Mono.fromFuture(latest, true).map(done -> select(id));
        if (held.isEmpty()) {
            return afterFetch;
        }
        return failing ? Mono.just(held) : afterFetch.onErrorReturn(held);
    }

    private synchronized List<JWK> select(@Nullable String id) {
        return known.getKeys().stream()
                .filter(key -> id == null || id.equals(key.getKeyID()))
                .toList();
    }

    private synchronized void fetched(JWKSet keys) {
        known = keys;
        failing = false;
        fetchedAtMillis = nowMillis();
        nextFetchAtMillis = fetchedAtMillis + PAUSE.toMillis();
    }

    private synchronized void failed() {
        failing = true;
        nextFetchAtMillis = nowMillis() + PAUSE.toMillis();
    }

    private long nowMillis() {
        return time.now(TimeUnit.MILLISECONDS);
    }
}
