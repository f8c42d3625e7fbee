package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rejects a misspelled or misplaced field, by comparing it with the {@link SchedulingFields}.
 *
 * <p>A member's API server would drop such a field silently, and the pods would run where they should not. Any other
 * unknown field passes, because a newer Kubernetes may have it.
 */
final class MisspelledFields {
    private static final Pattern SEPARATORS = Pattern.compile("[-_\\s\\p{Z}\\p{Cf}]");
    private static final Pattern RESOURCE_NAME = Pattern.compile("cpu|memory|gpu|(ephemeral-)?storage|.+/.+");
    private static final int LONGEST_COMPARED = 64;
    /**
     * Names of this length may differ by two edits. In a shorter name, two edits can give a plausible new field, as
     * from minDomains to maxDomains.
     */
    private static final int LONG_NAME = 20;

    private static final int SHORTEST_ABBREVIATION = 8;

    private MisspelledFields() {}

    static void check(ObjectRef ref, Field object) {
        SchedulingFields.of(ref).ifPresent(part -> check(part, object));
    }

    /** Skips a value of the wrong type, which the reader of that field rejects. */
    private static void check(SchedulingFields.Part part, Field value) {
        if (value.node().isArray()) {
            value.items().forEach(item -> check(part, item));
        } else if (value.node().isObject()) {
            value.entries().forEach((name, field) -> {
                part.child(name).ifPresent(child -> check(child, field));
                if (!part.fields().contains(name) && name.length() <= LONGEST_COMPARED && hasValue(field)) {
                    advice(part, name, value).ifPresent(advice -> {
                        throw field.invalid("unknown field; " + advice);
                    });
                }
            });
        }
    }

    private static boolean hasValue(Field field) {
        return field.present() && !(field.node().isContainer() && field.node().isEmpty());
    }

    private static Optional<String> advice(SchedulingFields.Part part, String name, Field object) {
        String written = plain(name);
        for (String known : part.fields()) {
            // Kubernetes extends a field by adding its plural, as with clusterIP and clusterIPs, so allow that pair.
            boolean widens = name.equals(known + "s") && object.get(known).present();
            if (!widens && resembles(written, known.toLowerCase(Locale.ROOT))) {
                return Optional.of("did you mean " + known + "?");
            }
        }
        if (Set.of("resources", "container").contains(part.id())
                && RESOURCE_NAME.matcher(name).matches()) {
            return Optional.of("it belongs in resources.requests or resources.limits");
        }
        if (part.id().equals("selector") && object.get(name).node().isString() && !name.startsWith("match")) {
            return Optional.of("a label belongs in matchLabels");
        }
        List<String> homes = SchedulingFields.partsWithField(written);
        return homes.isEmpty() ? Optional.empty() : Optional.of("it belongs in " + String.join(" or ", homes));
    }

    private static String plain(String name) {
        return SEPARATORS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private static boolean resembles(String written, String known) {
        boolean isLong = known.length() >= LONG_NAME;
        return known.equals(written + "name")
                || (isLong && written.length() >= SHORTEST_ABBREVIATION && known.startsWith(written))
                || isWithin(isLong ? 2 : 1, written, known);
    }

    /** An edit adds, drops or changes a letter, or swaps two neighbours. */
    private static boolean isWithin(int edits, String one, String other) {
        if (Math.abs(one.length() - other.length()) > edits) {
            return false;
        }
        int same = Arrays.mismatch(one.toCharArray(), other.toCharArray());
        if (same < 0 || edits == 0) {
            return same < 0;
        }
        String a = one.substring(same);
        String b = other.substring(same);
        if (a.isEmpty() || b.isEmpty()) {
            return a.length() + b.length() <= edits;
        }
        boolean swapped = a.startsWith(b.substring(0, 1), 1) && b.startsWith(a.substring(0, 1), 1);
        return isWithin(edits - 1, a.substring(1), b)
                || isWithin(edits - 1, a, b.substring(1))
                || isWithin(edits - 1, a.substring(1), b.substring(1))
                || (swapped && isWithin(edits - 1, a.substring(2), b.substring(2)));
    }
}
