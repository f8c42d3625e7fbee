package dev.federation.server.store.formats;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The few moves that every mapper between a stored record and the domain makes. */
final class Mapping {

    private Mapping() {}

    static <A, B> List<B> map(List<A> items, Function<A, B> mapper) {
        return items.stream().map(mapper).toList();
    }

    /** Sorted, so that equal sets are written alike. */
    static <A, B extends Comparable<B>> Set<B> mapSorted(Set<A> items, Function<A, B> mapper) {
        return items.stream().map(mapper).collect(Collectors.toCollection(TreeSet::new));
    }

    static <A, B> Map<String, B> mapValues(Map<String, A> entries, Function<A, B> mapper) {
        Map<String, B> mapped = new LinkedHashMap<>();
        entries.forEach((key, value) -> mapped.put(key, mapper.apply(value)));
        return mapped;
    }

    static <A, B> @Nullable B mapNullable(@Nullable A value, Function<A, B> mapper) {
        return value == null ? null : mapper.apply(value);
    }

    /** The domain's enum value that is stored as {@code stored}. So one exhaustive switch serves both ways. */
    static <D, S> D inverse(S stored, D[] candidates, Function<D, S> toStored) {
        for (D candidate : candidates) {
            if (toStored.apply(candidate).equals(stored)) {
                return candidate;
            }
        }
        throw new IllegalArgumentException("the stored value " + stored + " has no meaning any more");
    }
}
