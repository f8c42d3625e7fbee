package dev.federation.server.http.openapi;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds to springdoc's schemas what the records say: their order, their comments, and which fields are always sent. */
final class RecordSchemas {
    private RecordSchemas() {}

    /** Completes the schema of every record in or below the type. */
    static void complete(ResolvableType type, JsonNode schemas) {
        Stream.of(type.getGenerics()).forEach(argument -> complete(argument, schemas));
        Class<?> record = type.toClass();
        if (!record.isRecord() || !(schemas.get(name(type)) instanceof ObjectNode schema)) {
            return;
        }
        RecordJavadoc javadoc = RecordJavadoc.of(record);
        JsonNode inferred = schema.get("properties");
        schema.removeAll().put("type", "object");
        if (!javadoc.summary().isEmpty()) {
            schema.put("description", javadoc.summary());
        }
        ObjectNode properties = YamlTrees.object();
        for (RecordComponent component : record.getRecordComponents()) {
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            String name = renamed == null ? component.getName() : renamed.value();
            ObjectNode property = (ObjectNode) inferred.required(name);
            properties.set(name, property);
            if (javadoc.components().containsKey(component.getName())) {
                property.put("description", javadoc.components().get(component.getName()));
            }
            if (isAlwaysSent(component)) {
                schema.withArrayProperty("required").add(name);
            }
            complete(ResolvableType.forType(component.getGenericType()), schemas);
        }
        schema.set("properties", properties);
    }

    private static boolean isAlwaysSent(RecordComponent component) {
        JsonInclude include = component.getDeclaringRecord().getAnnotation(JsonInclude.class);
        boolean leftOutIfEmpty = include != null
                && include.value() == JsonInclude.Include.NON_EMPTY
                && (Collection.class.isAssignableFrom(component.getType()) || component.getType() == Map.class);
        return !leftOutIfEmpty && !component.getAnnotatedType().isAnnotationPresent(Nullable.class);
    }

    /** As springdoc names it: {@code PageTokenView}. */
    private static String name(ResolvableType type) {
        return type.toClass().getSimpleName()
                + Stream.of(type.getGenerics()).map(RecordSchemas::name).collect(Collectors.joining());
    }
}
