package dev.federation.server.http.problem;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.text.Excerpt;
import dev.federation.server.store.database.DatabaseFault;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.MethodNotAllowedException;
import org.springframework.web.server.NotAcceptableStatusException;
import org.springframework.web.server.ResponseStatusException;

/** Maps each expected exception to the problem that the caller is sent. */
final class ProblemMapper {
    private ProblemMapper() {}

    /** Looks through the causes, since futures and transactions wrap what is thrown. Empty for a bug. */
    static Optional<ApiProblem> of(Throwable failure, ServerHttpRequest request) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(cause -> foreseen(cause, request))
                .filter(Objects::nonNull)
                .findFirst();
    }

    private static @Nullable ApiProblem foreseen(Throwable failure, ServerHttpRequest request) {
        if (failure instanceof ApiProblem problem) {
            return problem;
        }
        if (failure instanceof InvalidField invalid) {
            return ApiProblem.unprocessable(String.valueOf(invalid.getMessage()));
        }
        if (failure instanceof ManifestException refused) {
            String detail = String.valueOf(refused.getMessage());
            return switch (refused.kind()) {
                case UNREADABLE -> ApiProblem.badRequest(detail);
                case INVALID -> ApiProblem.unprocessable(detail);
                case TOO_LARGE -> ApiProblem.tooLarge(detail);
            };
        }
        if (failure instanceof ResponseStatusException refusal) {
            return refusedBySpring(refusal, request);
        }
        if (failure instanceof SQLException) {
            return DatabaseFault.of(failure)
                    .map(fault -> ApiProblem.unavailable(fault.message() + "; try again shortly"))
                    .orElse(null);
        }
        return null;
    }

    private static ApiProblem refusedBySpring(ResponseStatusException refusal, ServerHttpRequest request) {
        HttpStatus status = HttpStatus.valueOf(refusal.getStatusCode().value());
        if (refusal instanceof MethodNotAllowedException wrong) {
            return ApiProblem.wrongMethod(
                    wrong.getHttpMethod(),
                    wrong.getSupportedMethods().stream().map(HttpMethod::name).toList());
        }
        if (refusal instanceof NotAcceptableStatusException unacceptable) {
            List<MediaType> offered = unacceptable.getSupportedMediaTypes();
            return ApiProblem.of(
                    status,
                    offered.isEmpty()
                            ? "the Accept header is malformed"
                            : "the Accept header allows none of " + offered);
        }
        if (refusal.getCause() instanceof TypeMismatchException mismatch) {
            return ApiProblem.badRequest("the parameter %s must be %s, not %s"
                    .formatted(
                            mismatch.getPropertyName(),
                            expected(requireNonNullElse(mismatch.getRequiredType(), Object.class)),
                            Excerpt.quoted(String.valueOf(mismatch.getValue()))));
        }
        if (status == HttpStatus.NOT_FOUND) {
            return ApiProblem.noRoute(request.getPath().value());
        }
        return ApiProblem.of(status, requireNonNullElse(refusal.getReason(), status.getReasonPhrase()));
    }

    private static String expected(Class<?> declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared);
        if (type == Boolean.class) {
            return "true or false";
        }
        if (type == Integer.class || type == Long.class) {
            return "a whole number of " + (type == Long.class ? Long.SIZE : Integer.SIZE) + " bits";
        }
        return type.isEnum() ? "one of " + Arrays.toString(type.getEnumConstants()) : "a " + type.getSimpleName();
    }
}
