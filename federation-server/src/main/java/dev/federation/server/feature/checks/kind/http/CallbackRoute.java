package dev.federation.server.feature.checks.kind.http;

import dev.federation.server.http.access.RequestIdentity;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import java.util.Objects;
import java.util.UUID;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Takes the callbacks of {@code http} checks. No role gives access: only the check request's own token does, and that
 * token is good for nothing else.
 */
@RestController
class CallbackRoute {
    private final PendingCallbacks callbacks;

    CallbackRoute(PendingCallbacks callbacks) {
        this.callbacks = callbacks;
    }

    @PostMapping(PendingCallbacks.PATH + "{id}")
    @ApiOperation(
            id = "answerCallback",
            summary = "Answer an http check's question",
            body = "CallbackAnswer",
            replies = {"202: The answer is taken", "409: The question is not open"})
    Mono<ResponseEntity<Void>> answer(ServerWebExchange exchange, @PathVariable UUID id) {
        String header = exchange.getRequest().getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
        String[] words = Objects.requireNonNullElse(header, "").strip().split(" +", 2);
        if (words.length != 2 || !words[0].equalsIgnoreCase("Bearer") || !callbacks.isTokenFor(id, words[1])) {
            throw ApiProblem.of(
                            HttpStatus.UNAUTHORIZED,
                            "a callback needs its question's callback.token, as Authorization: Bearer <token>")
                    .withHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"federation\"");
        }
        new RequestIdentity("callback " + id, null).storeIn(exchange);
        QueryParameters.allowOnly(exchange);
        return RequestBodies.json(exchange).map(body -> {
            if (!callbacks.answer(id, HttpCheckAnswer.read(body.only("outcome", "message")))) {
                throw ApiProblem.conflict("the question is not open: it was answered, timed out or superseded."
                        + " If the server has just restarted, it will ask again");
            }
            return ResponseEntity.accepted().build();
        });
    }
}
