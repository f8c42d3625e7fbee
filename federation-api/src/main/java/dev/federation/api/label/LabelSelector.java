package dev.federation.api.label;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Requirements that must all hold. With none, it selects everything. */
public record LabelSelector(List<Requirement> requirements) {
    public static final LabelSelector EVERYTHING = new LabelSelector(List.of());
    public static final LabelSelector NOTHING =
            new LabelSelector(List.of(new Requirement("", Requirement.Operator.IN, List.of())));

    public LabelSelector {
        requirements = List.copyOf(requirements);
    }

    /** Selects whatever carries all of these labels. */
    public static LabelSelector of(Map<String, String> labels) {
        return new LabelSelector(new TreeMap<>(labels)
                .entrySet().stream()
                        .map(label -> Requirement.equal(label.getKey(), label.getValue()))
                        .toList());
    }

    public LabelSelector and(LabelSelector other) {
        return other.requirements.isEmpty()
                ? this
                : new LabelSelector(Stream.concat(requirements.stream(), other.requirements.stream())
                        .toList());
    }

    public boolean matches(Map<String, String> labels) {
        for (Requirement requirement : requirements) {
            if (!requirement.accepts(labels.get(requirement.key()))) {
                return false;
            }
        }
        return true;
    }
}
