package dev.federation.server.store.formats;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON of stored records. A field that is null, an empty collection, or a primitive at zero or false is left out.
 * An unknown field or enum value is an error, and so is the lack of any other field that is not {@code @Nullable}.
 */
final class StoredJson {

    static final JsonMapper MAPPER = mapper();

    private StoredJson() {}

    private static JsonMapper mapper() {
        JsonMapper.Builder builder = Json.MAPPER
                .rebuild()
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .changeDefaultVisibility(visibility -> visibility.withIsGetterVisibility(Visibility.NONE))
                .annotationIntrospector(new RequiredFields());
        List.of(List.class, Set.class, Map.class).forEach(type -> leaveOut(builder, type, Include.NON_EMPTY));
        List.of(boolean.class, int.class, long.class).forEach(type -> leaveOut(builder, type, Include.NON_DEFAULT));
        return builder.build();
    }

    private static void leaveOut(JsonMapper.Builder builder, Class<?> type, Include unless) {
        builder.withConfigOverride(
                type, override -> override.setIncludeAsProperty(JsonInclude.Value.construct(unless, Include.ALWAYS)));
    }

    /** Fails the read of a record that lacks a field, which would otherwise fail later, far from its cause. */
    private static final class RequiredFields extends JacksonAnnotationIntrospector {

        private static final long serialVersionUID = 1;

        @Override
        public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated member) {
            return member instanceof AnnotatedParameter parameter && isRequired(parameter)
                    ? JsonSetter.Value.forValueNulls(Nulls.FAIL)
                    : super.findSetterInfo(config, member);
        }

        private static boolean isRequired(AnnotatedParameter parameter) {
            Class<?> owner = parameter.getDeclaringClass();
            if (!owner.isRecord() || !owner.getPackage().equals(StoredJson.class.getPackage())) {
                return false;
            }
            return !parameter.getType().isPrimitive()
                    && !parameter.getType().isContainerType()
                    && !owner.getRecordComponents()[parameter.getIndex()]
                            .getAnnotatedType()
                            .isAnnotationPresent(Nullable.class);
        }
    }
}
