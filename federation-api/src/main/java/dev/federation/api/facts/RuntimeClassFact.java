package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;
import java.util.List;

/** What a RuntimeClass adds to the pods that name it. */
public record RuntimeClassFact(
        String name, Resources overhead, LabelSelector nodeSelector, List<Toleration> tolerations) implements Fact {
    public static final String KIND = "RuntimeClass";

    public RuntimeClassFact {
        requireNonNull(name);
        requireNonNull(overhead);
        requireNonNull(nodeSelector);
        tolerations = List.copyOf(tolerations);
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
