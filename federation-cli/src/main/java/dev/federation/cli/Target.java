package dev.federation.cli;

import java.util.List;

/** One thing, written as {@code TYPE NAME}, as {@code TYPE/NAME}, or as a workload's name alone. */
record Target(Type type, String name) {
    static Target of(List<String> words) {
        List<String> parts = words.size() == 1 ? List.of(words.get(0).split("/", 2)) : words;
        return parts.size() == 1
                ? new Target(Type.WORKLOAD, parts.get(0))
                : new Target(Type.parse(parts.get(0)), parts.get(1));
    }
}
