package dev.federation.server.http.problem;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;
import reactor.netty.channel.AbortedException;

/** Answers a failure anywhere in a request. It writes the bytes itself, so that no Accept header can get in the way. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
class ProblemWriter implements WebExceptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemWriter.class);

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
        ServerHttpRequest request = exchange.getRequest();
        ServerHttpResponse response = exchange.getResponse();
        if (response.isCommitted()) {
            return Mono.error(failure);
        }
        ApiProblem problem = failure instanceof AbortedException
                ? ApiProblem.badRequest("the connection closed before the request was complete")
                : ProblemMapper.of(failure, request).orElseGet(() -> unexpected(failure, request));
        byte[] body = problem.with("instance", request.getPath().value()).toJson();
        response.setStatusCode(problem.status());
        HttpHeaders headers = response.getHeaders();
        headers.setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        headers.setContentLength(body.length);
        problem.headers().forEach(headers::set);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }

    private static ApiProblem unexpected(Throwable failure, ServerHttpRequest request) {
        LOG.error("Request {} failed: {} {}", request.getId(), request.getMethod(), request.getPath(), failure);
        return ApiProblem.of(
                HttpStatus.INTERNAL_SERVER_ERROR,
                "the server failed unexpectedly; its log has the cause, under request " + request.getId());
    }
}
