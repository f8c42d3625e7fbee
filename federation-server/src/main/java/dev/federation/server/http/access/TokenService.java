package dev.federation.server.http.access;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.ServerSecrets;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.runtime.lease.WriteFence;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Issues, recognizes and revokes tokens. */
@Component
public final class TokenService {
    private static final Logger LOG = LoggerFactory.getLogger(TokenService.class);
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Caller CONFIGURED_ADMIN =
            new Caller(Caller.subjectOfToken("admin-token"), Role.ADMIN, Set.of(), null, null);
    private static final Duration CACHED_FOR = Duration.ofMinutes(1);
    /** A delay of centuries would overflow. */
    private static final Duration AS_GOOD_AS_NEVER = Duration.ofDays(36_500);

    /** Unknown tokens are cached too. Guesses do not push out valid tokens, since the cache keeps what is used most. */
    private static final int MAX_CACHED = 5_000;

    private static final int SECRET_BYTES = 32;

    /** Lets secret scanners find a leaked token, and spares the database from text that cannot be one. */
    private static final String PREFIX = "fed_";

    private final TokenRepository repository;
    private final WriteFence fence;
    private final OidcAuthenticator oidc;
    private final String adminHash;
    private final AsyncLoadingCache<String, Optional<Caller>> callersByHash;
    private final RevokedTokens revocations = new RevokedTokens(CACHED_FOR.multipliedBy(10));

    /** So guessed tokens take at most two database connections, and none of the threads that answer requests. */
    private final Scheduler lookups = Schedulers.newBoundedElastic(2, 1_000, "federation-tokens", 60, true);

    TokenService(
            Lease lease, WriteFence fence, TokenRepository repository, OidcAuthenticator oidc, ServerSecrets secrets) {
        this.oidc = oidc;
        this.repository = repository;
        this.fence = fence;
        this.adminHash = hash(secrets.adminToken());
        this.callersByHash = Caffeine.newBuilder()
                .maximumSize(MAX_CACHED)
                .expireAfterWrite(CACHED_FOR)
                .buildAsync((hash, executor) -> Mono.fromCallable(
                                () -> repository.findBySecretHash(hash).map(StoredToken::caller))
                        .subscribeOn(lookups)
                        .onErrorMap(
                                RejectedExecutionException.class,
                                full -> ApiProblem.tooMany(
                                        "too many tokens wait to be looked up, which is a fixed limit"))
                        .toFuture());
        // Another server may revoke a token while this one stands by.
        lease.onChange(leadership -> callersByHash.synchronous().invalidateAll());
    }

    /** Completes when the caller's token is revoked or expires, and at once if that has happened. */
    public Mono<Void> ended(Caller caller) {
        Instant expiresAt = caller.expiresAt();
        Mono<Void> expiry = expiresAt == null || expiresAt.isAfter(Instant.now().plus(AS_GOOD_AS_NEVER))
                ? Mono.never()
                : Mono.defer(() ->
                        Mono.delay(Duration.between(Instant.now(), expiresAt)).then());
        return Mono.firstWithSignal(revocations.of(caller.subject()), expiry);
    }

    /** Revokes every token of a cluster's agents, and closes their streams. Blocks. */
    public void revokeAgents(String cluster) {
        repository.findByCluster(cluster).forEach(token -> revoke(token.id()));
    }

    /** Fails with a {@link BadCredentialsException} that says what is wrong with the token. */
    Mono<Caller> caller(String secret) {
        // Only hashes are compared, so timing reveals nothing about the secret.
        String hash = hash(secret);
        if (hash.equals(adminHash)) {
            return Mono.just(CONFIGURED_ADMIN);
        }
        if (OidcAuthenticator.looksLikeJwt(secret)) {
            return oidc.caller(secret);
        }
        // Other requests may share the lookup, so a cancelled request must not cancel it.
        Mono<Optional<Caller>> lookup = secret.startsWith(PREFIX)
                ? Mono.fromFuture(() -> callersByHash.get(hash), true)
                : Mono.just(Optional.empty());
        return lookup.map(this::valid);
    }

    /** Blocks. */
    TokenView issue(TokenGrant request) {
        byte[] random = new byte[SECRET_BYTES];
        RANDOM.nextBytes(random);
        String secret = PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
        StoredToken token = fence.call(() -> repository.save(new StoredToken(request, hash(secret), Instant.now())));
        LOG.info("Issued token {} with the role {}", token.id(), request.role());
        return token.view(secret);
    }

    /** Blocks. */
    void revoke(String id) {
        try {
            fence.run(() -> repository.deleteById(id));
            LOG.info("Revoked token {}", id);
        } catch (OptimisticLockingFailureException e) {
            LOG.debug("Token {} was revoked by another request meanwhile", id, e);
        }
        revocations.add(Caller.subjectOfToken(id));
    }

    private Caller valid(Optional<Caller> found) {
        Caller caller = found.filter(known -> !revocations.contains(known.subject()))
                .orElseThrow(() -> new BadCredentialsException("the token is unknown or was revoked"));
        Instant expiresAt = caller.expiresAt();
        if (expiresAt != null && !Instant.now().isBefore(expiresAt)) {
            throw new BadCredentialsException("the token expired at " + expiresAt);
        }
        return caller;
    }

    /** An issued secret has 256 random bits, so a salt or a slow hash would add nothing. */
    private static String hash(String secret) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            return HexFormat.of().formatHex(sha256.digest(secret.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
