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

/** Ends a pass at an object that the member will not take. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Invalid, but by this cluster's own policy, ranges, allocations or features. */
    private static final Pattern LOCAL = Pattern.compile(
            "admission webhook|AdmissionPolicy|allocate|valid range|this cluster|cluster policy|feature.?gate"
                    + "|feature is|clusterIPs?\\[|ipFamil",
            Pattern.CASE_INSENSITIVE);

    /** The namespace, its service account or a new quota's status is on its way, or will be made again. */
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

    /** What a failed create means: a refusal, or a reason to wait. */
    public static RuntimeException ofCreate(String what, JsonNode document, KubeApiException e) {
        boolean malformed = e.code() == 400 || e.code() == 422;
        return of(
                what,
                document,
                e,
                malformed && !LOCAL.matcher(e.getMessage()).find() && !blamesDefaultLimit(document, e));
    }

    /** An update is judged against the object that is here, so its refusal says nothing about other clusters. */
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

    /** A request above a limit that the document does not set is the doing of this cluster's LimitRange. */
    private static boolean blamesDefaultLimit(JsonNode document, KubeApiException e) {
        return e.getMessage().contains("must be less than or equal to")
                && document.findValues("resources").stream()
                        .anyMatch(resources -> !resources
                                .path("limits")
                                .propertyNames()
                                .containsAll(resources.path("requests").propertyNames()));
    }

    /** A webhook may quote a value, and a patch that cannot be decoded is quoted whole, old values included. */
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

    /** The API server turns {@code stringData} into base64, and a webhook may decode {@code data}. */
    private static Stream<String> spellings(String value) {
        String encoded = Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8));
        try {
            return Stream.of(value, encoded, new String(Base64.getMimeDecoder().decode(value), StandardCharsets.UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Stream.of(value, encoded);
        }
    }
}
