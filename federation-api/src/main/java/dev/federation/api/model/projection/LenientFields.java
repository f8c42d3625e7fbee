package dev.federation.api.model.projection;

import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.text.Quantities;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** Reads common fields of objects that come from an API server. No method throws, however odd the object is. */
final class LenientFields {
    private LenientFields() {}

    static String id(JsonNode object) {
        String namespace = namespace(object);
        String name = text(object.path("metadata").path("name"));
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }

    static String namespace(JsonNode object) {
        return text(object.path("metadata").path("namespace"));
    }

    static Map<String, String> labels(JsonNode object) {
        return texts(object.path("metadata").path("labels"));
    }

    static boolean isTerminating(JsonNode object) {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    /** In seconds since 1970; zero if the object has no valid timestamp. */
    static long createdAt(JsonNode object) {
        try {
            return Instant.parse(text(object.path("metadata").path("creationTimestamp")))
                    .getEpochSecond();
        } catch (DateTimeParseException absent) {
            return 0;
        }
    }

    /** Empty if the value is absent. */
    static String text(JsonNode value) {
        return value.isValueNode() && !value.isNull() ? value.asString() : "";
    }

    static Map<String, String> texts(JsonNode object) {
        Map<String, String> texts = new HashMap<>();
        object.forEachEntry((key, value) -> texts.put(key, text(value)));
        return texts;
    }

    static List<String> list(JsonNode values) {
        return values.valueStream().map(LenientFields::text).toList();
    }

    /**
     * Applies a strict reader that was written for users' documents, and returns empty if it rejects the value. That
     * happens only for an object stored before Kubernetes validated the field, and kube-scheduler cannot use such a
     * field either.
     */
    static <T> Optional<T> tryRead(JsonNode value, Function<Field, T> reader) {
        try {
            return Optional.of(reader.apply(Field.of(value)));
        } catch (InvalidField unusable) {
            return Optional.empty();
        }
    }

    static Resources resources(JsonNode quantities) {
        return resources(quantities, UnaryOperator.identity());
    }

    /** Each amount is in the unit of the resource that {@code unitOf} gives for its name. */
    static Resources resources(JsonNode quantities, UnaryOperator<String> unitOf) {
        if (quantities.isEmpty()) {
            return Resources.NONE;
        }
        Map<String, Long> amounts = new HashMap<>();
        quantities.forEachEntry((name, quantity) -> amounts.put(name, amount(unitOf.apply(name), text(quantity))));
        return new Resources(amounts);
    }

    private static long amount(String resource, String quantity) {
        try {
            return Quantities.parse(resource, quantity);
        } catch (IllegalArgumentException negative) {
            // An API server does not check the sign of the amounts in a container's status.
            return 0;
        }
    }
}
