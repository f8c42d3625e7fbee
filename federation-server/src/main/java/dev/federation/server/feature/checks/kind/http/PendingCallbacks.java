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

    private record Open(String host, Sinks.One<CheckResult> verdict) {
        /** Returns false if the request has a final result already. */
        boolean settle(CheckResult last) {
            return verdict.tryEmitValue(last).isSuccess();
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
    Address addressOf(UUID question) {
        return advertiseUrl == null
                ? null
                : new Address(advertiseUrl.toString().replaceFirst("/+$", "") + PATH + question, tokenFor(question));
    }

    /**
     * The results of the call, up to the first final result from either the call or a callback. A callback may arrive
     * before the call's reply.
     */
    Flux<CheckResult> orCallback(UUID question, String host, Flux<CheckResult> call) {
        return Flux.using(
                () -> {
                    Open asked = new Open(host, Sinks.one());
                    open.put(question, asked);
                    return asked;
                },
                asked -> Flux.merge(asked.verdict().asMono(), call.<CheckResult>handle((verdict, pending) -> {
                            if (verdict.isFinal()) {
                                asked.settle(verdict);
                            } else {
                                pending.next(verdict);
                            }
                        }))
                        .takeUntil(CheckResult::isFinal),
                asked -> open.remove(question, asked));
    }

    boolean isTokenFor(UUID question, String token) {
        return MessageDigest.isEqual(
                tokenFor(question).getBytes(StandardCharsets.UTF_8), token.getBytes(StandardCharsets.UTF_8));
    }

    /** Returns false if the check request is not open. */
    boolean answer(UUID question, HttpCheckAnswer answer) {
        Open asked = open.get(question);
        return asked != null && asked.settle(answer.by(asked.host()));
    }

    /**
     * Users see digests of their documents under the same key. No document starts with NUL, so none of those digests
     * can be a token.
     */
    private String tokenFor(UUID question) {
        return keyedDigest.apply(("\0callback " + question).getBytes(StandardCharsets.UTF_8));
    }
}
