package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;

/** A Service that selects pods. */
public record ServiceFact(String id, LabelSelector selector) implements Fact {
    public static final String KIND = "Service";

    public ServiceFact {
        requireNonNull(id);
        requireNonNull(selector);
    }

    @Override
    public Key key() {
        return new Key(KIND, id);
    }
}
