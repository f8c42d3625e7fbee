package dev.federation.server.support;

import static java.util.Map.entry;

import dev.federation.api.json.Json;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Values of a type that between them use every subtype, field and enum constant. No field has its default value. */
public final class Samples {
    /** The one workload that samples speak of. */
    public static final UUID WORKLOAD = new UUID(0, 1);

    private static final Map<Class<?>, Object> LEAVES = Map.ofEntries(
            entry(int.class, 1),
            entry(Integer.class, 1),
            entry(long.class, 1L),
            entry(Long.class, 1L),
            entry(boolean.class, true),
            entry(Boolean.class, true),
            entry(UUID.class, WORKLOAD),
            entry(Duration.class, Duration.ofMillis(1500)),
            entry(Instant.class, Instant.parse("2030-01-01T00:00:00.5Z")),
            entry(ByteBuffer.class, ByteBuffer.wrap(new byte[] {'a', '\n'})),
            entry(ArrayNode.class, Json.MAPPER.createArrayNode().add("item")),
            entry(ObjectNode.class, Json.MAPPER.createObjectNode().put("kind", "Pod")));

    private Samples() {}

    public static <T> List<T> of(Class<T> type) {
        return values(type, "").stream().map(type::cast).toList();
    }

    public static List<String> asJson(Class<?> type) {
        return of(type).stream().map(Json.MAPPER::writeValueAsString).toList();
    }

    /** A text is the name of its field. */
    private static List<?> values(Type type, String name) {
        if (type instanceof ParameterizedType container) {
            Type[] arguments = container.getActualTypeArguments();
            List<?> items = values(arguments[arguments.length - 1], name);
            if (container.getRawType() == Map.class) {
                return items.stream().map(item -> Map.of("key", item)).toList();
            }
            return container.getRawType() == Set.class
                    ? items.stream().map(Set::of).toList()
                    : List.of(items);
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isEnum()) {
            return List.of(plain.getEnumConstants());
        }
        if (plain.isSealed()) {
            return Arrays.stream(plain.getPermittedSubclasses())
                    .flatMap(subtype -> values(subtype, name).stream())
                    .toList();
        }
        if (plain.isRecord()) {
            return records(plain);
        }
        return List.of(plain == String.class ? name : LEAVES.get(plain));
    }

    private static List<?> records(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        List<List<?>> choices = Arrays.stream(components)
                .<List<?>>map(component -> values(component.getGenericType(), component.getName()))
                .toList();
        Class<?>[] types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        return IntStream.range(0, choices.stream().mapToInt(List::size).max().orElse(1))
                .mapToObj(i -> choices.stream()
                        .map(choice -> choice.get(i % choice.size()))
                        .toArray())
                .map(arguments -> create(type, types, arguments))
                .toList();
    }

    private static Object create(Class<?> type, Class<?>[] types, Object[] arguments) {
        try {
            return type.getDeclaredConstructor(types).newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot make a sample of " + type, e);
        }
    }
}
