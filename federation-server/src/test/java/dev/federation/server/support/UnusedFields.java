package dev.federation.server.support;

import dev.federation.api.model.placement.Placement;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;

/** Finds what a record type could hold, and what no given value of it does. */
public final class UnusedFields {
    private static final Set<Object> ZEROS = Set.of(false, 0, 0L, "", Duration.ZERO, List.of(), Set.of(), Map.of());

    private UnusedFields() {}

    /** Fields that are always null, zero, empty or a Placement's default; enum values and subtypes that never occur. */
    public static Set<String> of(Class<?> type, List<?> values) {
        Set<String> unused = new TreeSet<>();
        declare(type, unused);
        Set<List<Object>> defaults = new HashSet<>();
        walk(Placement.DEFAULT, (name, value) -> {
            if (!name.equals(nameOf(value))) {
                defaults.add(List.of(name, value));
            }
        });
        walk(values, (name, value) -> {
            if (!isZero(value) && !defaults.contains(List.of(name, value))) {
                unused.remove(name);
            }
        });

        return unused;
    }

    private static boolean isZero(Object value) {
        return value instanceof Record
                ? Stream.of(value.getClass().getRecordComponents())
                        .map(field -> ReflectionSupport.invokeMethod(field.getAccessor(), value))
                        .allMatch(UnusedFields::isZero)
                : value == null || ZEROS.contains(value);
    }

    private static void declare(Type type, Set<String> names) {
        if (type instanceof ParameterizedType container) {
            Stream.of(container.getActualTypeArguments()).forEach(argument -> declare(argument, names));
            return;
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isEnum()) {
            Stream.of(plain.getEnumConstants()).forEach(value -> names.add(nameOf(value)));
        } else if (plain.isSealed()) {
            Stream.of(plain.getPermittedSubclasses()).forEach(subtype -> {
                if (subtype.isRecord()) {
                    names.add(nameOf(subtype, "class"));
                }
                declare(subtype, names);
            });
        } else if (plain.isRecord()) {
            for (RecordComponent field : plain.getRecordComponents()) {
                if (names.add(nameOf(plain, field.getName()))) {
                    declare(field.getGenericType(), names);
                }
            }
        }
    }

    /** Shows the visitor each field that is not null, each enum value and each record's type, with its name. */
    private static void walk(Object value, BiConsumer<String, Object> visitor) {
        if (value instanceof Collection<?> items) {
            items.forEach(item -> walk(item, visitor));
        } else if (value instanceof Map<?, ?> map) {
            walk(map.values(), visitor);
        } else if (value instanceof Enum<?>) {
            visitor.accept(nameOf(value), value);
        } else if (value instanceof Record) {
            visitor.accept(nameOf(value.getClass(), "class"), true);
            for (RecordComponent field : value.getClass().getRecordComponents()) {
                Object held = ReflectionSupport.invokeMethod(field.getAccessor(), value);
                if (held != null) {
                    visitor.accept(nameOf(value.getClass(), field.getName()), held);
                    walk(held, visitor);
                }
            }
        }
    }

    /** Empty for anything but an enum value. */
    private static String nameOf(Object value) {
        return value instanceof Enum<?> constant ? nameOf(constant.getDeclaringClass(), constant.name()) : "";
    }

    private static String nameOf(Class<?> type, String member) {
        return type.getCanonicalName().substring(type.getPackageName().length() + 1) + "." + member;
    }
}
