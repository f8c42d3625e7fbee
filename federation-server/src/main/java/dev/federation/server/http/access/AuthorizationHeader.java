package dev.federation.server.http.access;

import dev.federation.server.http.problem.ApiProblem;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;

/**
 * Reads the token from a request. It is a bearer token, or for the extender a Basic password, which is all that
 * kube-scheduler can send.
 */
final class AuthorizationHeader {
    private AuthorizationHeader() {}

    /** Empty if the request has no {@code Authorization} header; a 401 if it has one of another form. */
    static Optional<String> token(ServerHttpRequest request) {
        String header = request.getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
        if (header == null) {
            return Optional.empty();
        }
        String[] parts = header.strip().split(" +", 2);
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
            return Optional.of(parts[1]);
        }
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic") && takesBasic(request)) {
            return Optional.of(password(parts[1], request));
        }
        throw unauthorized("the Authorization header must read: Bearer <token>", request);
    }

    static ApiProblem unauthorized(String detail, ServerHttpRequest request) {
        return ApiProblem.of(HttpStatus.UNAUTHORIZED, detail)
                .withHeader(
                        HttpHeaders.WWW_AUTHENTICATE,
                        (takesBasic(request) ? "Basic" : "Bearer") + " realm=\"federation\"");
    }

    /** Only the extender takes Basic, since a browser resends a password by itself, even on a forged request. */
    private static boolean takesBasic(ServerHttpRequest request) {
        return request.getPath().pathWithinApplication().value().startsWith("/api/v1/extender/");
    }

    private static String password(String encoded, ServerHttpRequest request) {
        try {
            String pair = new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            throw unauthorized("Basic credentials must be user:token in base64", request);
        }
    }
}
