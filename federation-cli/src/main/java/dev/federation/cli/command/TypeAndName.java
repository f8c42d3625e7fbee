package dev.federation.cli.command;

import java.util.List;

/** An object on the command line: {@code TYPE NAME}, {@code TYPE/NAME}, or a workload's name alone. */
record TypeAndName(ObjectType type, String name) {
    static TypeAndName of(List<String> words) {
        List<String> parts = words.size() == 1 ? List.of(words.get(0).split("/", 2)) : words;
        return parts.size() == 1
                ? new TypeAndName(ObjectType.WORKLOAD, parts.get(0))
                : new TypeAndName(ObjectType.parse(parts.get(0)), parts.get(1));
    }
}
