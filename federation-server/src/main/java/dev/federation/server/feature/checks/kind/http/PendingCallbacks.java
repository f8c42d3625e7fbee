package dev.federation.server.feature.checks.kind.http;

import dev.federation.server.core.workload.CheckResult;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * The check requests that a callback can answer now. Each token is derived from its request's id, so a restart loses
 * none.
 */
final class PendingCallbacks {
    static final String PATH = "/api/v1/callbacks/";

    private final @Nullable URI advertiseUrl;
    private final Function<byte[], String> keyedDigest;
    private final Map<UUID, Open> open = new ConcurrentHashMap<>();

    record Address(String url, String token) {}

    private record Open(String host, Sinks.One<CheckResult> result) {
        /** Returns false if the request has a final result already. */
        boolean settle(CheckResult last) {
            return result.tryEmitValue(last).isSuccess();
        }
    }

    PendingCallbacks(@Nullable URI advertiseUrl, Function<byte[], String> keyedDigest) {
        this.advertiseUrl = advertiseUrl;
        this.keyedDigest = keyedDigest;
    }

    boolean possible() {
        return advertiseUrl != null;
    }

    @Nullable
    Address addressOf(UUID requestId) {
        return advertiseUrl == null
                ? null
                : new Address(advertiseUrl.toString().replaceFirst("/+$", "") + PATH + requestId, tokenFor(requestId));
    }

    /**
     * The results of the call, up to the first final result from either the call or a callback. A callback may arrive
     * before the call's reply.
     */
    Flux<CheckResult> orCallback(UUID requestId, String host, Flux<CheckResult> call) {
        return Flux.using(
                () -> {
                    Open pendingRequest = new Open(host, Sinks.one());
                    open.put(requestId, pendingRequest);
                    return pendingRequest;
                },
                pendingRequest -> Flux.merge(
                                pendingRequest.result().asMono(), call.<CheckResult>handle((result, pending) -> {
                                    if (result.isFinal()) {
                                        pendingRequest.settle(result);
                                    } else {
                                        pending.next(result);
                                    }
                                }))
                        .takeUntil(CheckResult::isFinal),
                pendingRequest -> open.remove(requestId, pendingRequest));
    }

    boolean isTokenFor(UUID requestId, String token) {
        return MessageDigest.isEqual(
                tokenFor(requestId).getBytes(StandardCharsets.UTF_8), token.getBytes(StandardCharsets.UTF_8));
    }

    /** Returns false if the check request is not open. */
    boolean answer(UUID requestId, HttpCheckAnswer answer) {
        Open pendingRequest = open.get(requestId);
        return pendingRequest != null && pendingRequest.settle(answer.by(pendingRequest.host()));
    }

    /**
     * Users see digests of their documents under the same key. No document starts with NUL, so none of those digests
     * can be a token.
     */
    private String tokenFor(UUID requestId) {
        return keyedDigest.apply(("\0callback " + requestId).getBytes(StandardCharsets.UTF_8));
    }
}
