package dev.federation.server.feature.extender;

import dev.federation.api.json.Json;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;

/**
 * Sends every refusal of an extender call as a 200 with {@code Error}. On any other status, kube-scheduler writes the
 * extender's URL, token included, into the pod's events. This class wraps all filters, so it covers a refusal by any of
 * them, while the audit trail and the metrics still see the real status.
 */
@Component
final class ExtenderErrorRewriter implements HttpHandlerDecoratorFactory {
    @Override
    public HttpHandler apply(HttpHandler handler) {
        return (request, response) -> handler.handle(
                request, isExtenderCall(request) ? new Rewritten(response, hasPassword(request)) : response);
    }

    /** Also matches a mistyped {@code urlPrefix}, since such a URL holds a live token too. */
    private static boolean isExtenderCall(ServerHttpRequest request) {
        if (!request.getMethod().equals(HttpMethod.POST)) {
            return false;
        }
        String path = request.getPath().value();
        return path.contains("/api/v1/extender/") || (path.endsWith("/filter") && hasPassword(request));
    }

    /** A token in a URL arrives as a Basic password. */
    private static boolean hasPassword(ServerHttpRequest request) {
        String header = request.getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
        return header != null && header.regionMatches(true, 0, "Basic ", 0, "Basic ".length());
    }

    private static final class Rewritten extends ServerHttpResponseDecorator {
        private final boolean tokenIsInUrl;
        private volatile @Nullable HttpStatusCode refusal;

        Rewritten(ServerHttpResponse response, boolean tokenIsInUrl) {
            super(response);
            this.tokenIsInUrl = tokenIsInUrl;
        }

        @Override
        public boolean setStatusCode(@Nullable HttpStatusCode status) {
            if (isCommitted()) {
                return false;
            }
            refusal = status != null && isHidden(status) ? status : null;
            return super.setStatusCode(refusal == null ? status : HttpStatus.OK);
        }

        @Override
        public boolean setRawStatusCode(@Nullable Integer status) {
            return setStatusCode(status == null ? null : HttpStatusCode.valueOf(status));
        }

        @Override
        public @Nullable HttpStatusCode getStatusCode() {
            return refusal == null ? super.getStatusCode() : refusal;
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return refusal == null
                    ? super.writeWith(body)
                    : DataBufferUtils.join(body)
                            .map(Rewritten::detail)
                            .defaultIfEmpty("")
                            .flatMap(this::writeError);
        }

        @Override
        public Mono<Void> setComplete() {
            return refusal == null || isCommitted() ? super.setComplete() : writeError("");
        }

        /** A 401 or 403 stays as it is for a caller that sent a bearer token or none, since its URL holds no secret. */
        private boolean isHidden(HttpStatusCode status) {
            boolean notLetIn =
                    status.isSameCodeAs(HttpStatus.UNAUTHORIZED) || status.isSameCodeAs(HttpStatus.FORBIDDEN);
            return !status.isSameCodeAs(HttpStatus.OK) && (tokenIsInUrl || !notLetIn);
        }

        private Mono<Void> writeError(String detail) {
            byte[] body = Json.MAPPER.writeValueAsBytes(
                    FilterResult.error(detail.isEmpty() ? "the call was refused with " + refusal : detail));
            getHeaders().setContentType(MediaType.APPLICATION_JSON);
            getHeaders().setContentLength(body.length);
            return super.writeWith(Mono.just(bufferFactory().wrap(body)));
        }

        private static String detail(DataBuffer problem) {
            try {
                return Json.MAPPER
                        .readTree(problem.toString(StandardCharsets.UTF_8))
                        .path("detail")
                        .stringValue("");
            } catch (JacksonException notJson) {
                return "";
            } finally {
                DataBufferUtils.release(problem);
            }
        }
    }
}
