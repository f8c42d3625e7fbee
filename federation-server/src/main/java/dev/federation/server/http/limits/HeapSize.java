package dev.federation.server.http.limits;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a value takes, by walking through our own classes, collections, maps and texts. */
public final class HeapSize {
    private static final int OBJECT_BYTES = 24;
    private static final int STRING_BYTES = 48;
    private static final int SLOT_BYTES = 8;
    private static final int ENTRY_BYTES = 48;

    private static final ClassValue<List<Field>> REFERENCES = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            if (!type.getName().startsWith("dev.federation.")) {
                return List.of();
            }
            List<Field> fields = Stream.of(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive())
                    .toList();
            fields.forEach(field -> field.setAccessible(true));
            return fields;
        }
    };

    /** A workload's revisions and attempts mostly share their parts. */
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    private long bytes;

    private HeapSize() {}

    /** The value must not be changing. */
    public static long of(Object value) {
        HeapSize size = new HeapSize();
        size.add(value);
        return size.bytes;
    }

    private void add(@Nullable Object value) {
        if (value instanceof String text) {
            bytes += STRING_BYTES + (long) text.length() * (isLatin1(text) ? 1 : 2);
        } else if (value != null && !(value instanceof Enum<?>) && seen.add(value)) {
            bytes += OBJECT_BYTES;
            addParts(value);
        }
    }

    private void addParts(Object value) {
        if (value instanceof Collection<?> items) {
            bytes += (long) items.size() * (items instanceof List<?> ? SLOT_BYTES : ENTRY_BYTES);
            items.forEach(this::add);
        } else if (value instanceof Map<?, ?> entries) {
            bytes += (long) entries.size() * ENTRY_BYTES;
            entries.forEach((key, entry) -> {
                add(key);
                add(entry);
            });
        } else if (value instanceof Object[] items) {
            bytes += (long) items.length * SLOT_BYTES;
            Stream.of(items).forEach(this::add);
        } else if (value.getClass().isArray()) {
            bytes += (long) Array.getLength(value) * (value instanceof byte[] ? 1 : SLOT_BYTES);
        } else {
            for (Field field : REFERENCES.get(value.getClass())) {
                bytes += SLOT_BYTES / 2;
                add(read(field, value));
            }
        }
    }

    private static boolean isLatin1(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xFF) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("the field was made accessible", e);
        }
    }
}
