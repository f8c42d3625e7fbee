package dev.federation.server.http.problem;

import dev.federation.api.json.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/**
 * An error reply, whose detail goes to the caller unchanged. It is immutable, and has no stack trace, since it is not a
 * bug.
 */
public final class ApiProblem extends RuntimeException {
    private static final String RETRY_AFTER_SECONDS = "2";

    private final HttpStatus status;
    private final String detail;
    private final Map<String, Object> properties;
    private final Map<String, String> headers;

    private ApiProblem(HttpStatus status, String detail, Map<String, Object> properties, Map<String, String> headers) {
        super(detail, null, false, false);
        this.status = status;
        this.detail = detail;
        this.properties = properties;
        this.headers = headers;
    }

    public static ApiProblem of(HttpStatus status, String detail) {
        return new ApiProblem(status, detail, Map.of(), Map.of());
    }

    public static ApiProblem badRequest(String detail) {
        return of(HttpStatus.BAD_REQUEST, detail);
    }

    public static ApiProblem forbidden(String detail) {
        return of(HttpStatus.FORBIDDEN, detail);
    }

    public static ApiProblem notFound(String detail) {
        return of(HttpStatus.NOT_FOUND, detail);
    }

    public static ApiProblem conflict(String detail) {
        return of(HttpStatus.CONFLICT, detail);
    }

    public static ApiProblem unprocessable(String detail) {
        return of(HttpStatus.UNPROCESSABLE_CONTENT, detail);
    }

    public static ApiProblem tooLarge(String detail) {
        return of(HttpStatus.CONTENT_TOO_LARGE, detail);
    }

    /** 429, with {@code Retry-After}. Nothing has been changed. */
    public static ApiProblem tooMany(String detail) {
        return of(HttpStatus.TOO_MANY_REQUESTS, detail).withHeader(HttpHeaders.RETRY_AFTER, "1");
    }

    /** 503, with {@code Retry-After}. */
    public static ApiProblem unavailable(String detail) {
        return of(HttpStatus.SERVICE_UNAVAILABLE, detail).withHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
    }

    public static ApiProblem noRoute(String path) {
        return notFound("there is no route " + path);
    }

    public static ApiProblem wrongMethod(String method, Collection<String> allowed) {
        String methods = String.join(", ", new TreeSet<>(allowed));
        return of(HttpStatus.METHOD_NOT_ALLOWED, "this route takes " + methods + ", not " + method)
                .withHeader(HttpHeaders.ALLOW, methods);
    }

    /** A copy with an extension member. */
    public ApiProblem with(String property, Object value) {
        return new ApiProblem(status, detail, plus(properties, property, value), headers);
    }

    /** A copy whose reply carries the header. */
    public ApiProblem withHeader(String name, String value) {
        return new ApiProblem(status, detail, properties, plus(headers, name, value));
    }

    public HttpStatus status() {
        return status;
    }

    public String detail() {
        return detail;
    }

    Map<String, String> headers() {
        return headers;
    }

    byte[] toJson() {
        Map<String, Object> members = new LinkedHashMap<>();
        members.put("type", "about:blank");
        members.put("title", status.getReasonPhrase());
        members.put("status", status.value());
        members.put("detail", detail);
        properties.forEach(members::putIfAbsent);
        return Json.MAPPER.writeValueAsBytes(members);
    }

    private static <V> Map<String, V> plus(Map<String, V> entries, String key, V value) {
        Map<String, V> more = new LinkedHashMap<>(entries);
        more.put(key, value);
        return more;
    }
}
