package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.wire.Report;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Ends a pass because the cluster does not accept one of the objects. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Matches an Invalid error that is due to this cluster's own policy, ranges, allocations or features. */
    private static final Pattern LOCAL = Pattern.compile(
            "admission webhook|AdmissionPolicy|allocate|valid range|this cluster|cluster policy|feature.?gate"
                    + "|feature is|clusterIPs?\\[|ipFamil",
            Pattern.CASE_INSENSITIVE);

    /** Matches an error that passes once the namespace, its ServiceAccount or a new quota's status has been created. */
    private static final Pattern NAMESPACE_NOT_READY = Pattern.compile(
            "^namespaces \"[^\"]*\" not found|serviceaccount \"default\" not found|status unknown for quota");

    private static final int SHORTEST_SECRET = 4;

    private final String reason;
    private final boolean everywhere;

    private RefusedException(String reason, String message, boolean everywhere) {
        super(message, null, false, false);
        this.reason = reason;
        this.everywhere = everywhere;
    }

    public static RefusedException inThisCluster(String reason, String message) {
        return new RefusedException(reason, message, false);
    }

    public static RefusedException everywhere(String message) {
        return new RefusedException("Invalid", message, true);
    }

    /** Turns a failed create into a refusal, or into a {@link RetryLaterException}. */
    public static RuntimeException ofCreate(String what, JsonNode document, KubeApiException e) {
        boolean malformed = e.code() == 400 || e.code() == 422;
        return of(
                what,
                document,
                e,
                malformed && !LOCAL.matcher(e.getMessage()).find() && !blamesDefaultLimit(document, e));
    }

    /** An update is validated against the object in this cluster, so its refusal says nothing about other clusters. */
    public static RuntimeException ofUpdate(String what, JsonNode document, KubeApiException e) {
        return e.notFound() ? new RetryLaterException(what + " has just been deleted") : of(what, document, e, false);
    }

    public Report.Refusal refusal() {
        return new Report.Refusal(reason, new StatusCause(reason, String.valueOf(getMessage())).message(), everywhere);
    }

    private static RuntimeException of(String what, JsonNode document, KubeApiException e, boolean everywhere) {
        String message = what + ": " + withoutSecrets(document, e.getMessage());
        if (e.isTransient() || NAMESPACE_NOT_READY.matcher(e.getMessage()).find()) {
            return new RetryLaterException(message);
        }
        String fallback = e.code() == 403 ? "Forbidden" : "Invalid";
        return new RefusedException(
                e.reason().isEmpty() || e.code() == 400 ? fallback : e.reason(), message, everywhere);
    }

    /** If a request exceeds a limit that the document does not set, the limit comes from this cluster's LimitRange. */
    private static boolean blamesDefaultLimit(JsonNode document, KubeApiException e) {
        return e.getMessage().contains("must be less than or equal to")
                && document.findValues("resources").stream()
                        .anyMatch(resources -> !resources
                                .path("limits")
                                .propertyNames()
                                .containsAll(resources.path("requests").propertyNames()));
    }

    /**
     * Redacts a Secret's values. A webhook may quote one, and the API server quotes a whole patch that it cannot
     * decode, with the old values.
     */
    private static String withoutSecrets(JsonNode document, String message) {
        if (!document.path("kind").stringValue("").equals("Secret")) {
            return message;
        }
        String clean = message.replaceAll("(?s)\\{.*}", "[redacted]");
        List<String> spellings = Stream.of("data", "stringData")
                .flatMap(field -> document.path(field).valueStream())
                .flatMap(value -> spellings(value.stringValue("")))
                .map(String::strip)
                .filter(spelling -> spelling.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
        for (String spelling : spellings) {
            clean = clean.replace(spelling, "[redacted]");
        }
        return clean;
    }

    /**
     * The forms in which a value may be quoted: the API server encodes {@code stringData}, and a webhook may decode
     * {@code data}.
     */
    private static Stream<String> spellings(String value) {
        String encoded = Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8));
        try {
            return Stream.of(value, encoded, new String(Base64.getMimeDecoder().decode(value), StandardCharsets.UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Stream.of(value, encoded);
        }
    }
}
