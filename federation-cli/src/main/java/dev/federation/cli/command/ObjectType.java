package dev.federation.cli.command;

import dev.federation.api.text.Excerpt;
import java.util.Iterator;
import java.util.Locale;
import java.util.stream.Stream;

/** The types of object that {@code get}, {@code describe}, {@code delete} and {@code export} take. */
public enum ObjectType {
    WORKLOAD,
    CLUSTER,
    NAMESPACE,
    TOKEN,
    CHECK,
    AUDIT;

    /** For shell completion. */
    static final class Plurals implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(values())
                    .map(type -> type == AUDIT ? "audit" : type + "s")
                    .iterator();
        }
    }

    public static ObjectType parse(String word) {
        return Stream.of(values())
                .filter(type -> word.equalsIgnoreCase(type.toString()) || word.equalsIgnoreCase(type + "s"))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        Excerpt.quoted(word) + " is not a type; the types are " + String.join(", ", new Plurals())));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
