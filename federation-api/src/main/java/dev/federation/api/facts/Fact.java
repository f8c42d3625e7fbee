package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** One object of a member cluster, cut down to what bears on scheduling. A snapshot is a set of these. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "fact")
@JsonSubTypes({
    @JsonSubTypes.Type(value = MemberFact.class, name = MemberFact.KIND),
    @JsonSubTypes.Type(value = NodeFact.class, name = NodeFact.KIND),
    @JsonSubTypes.Type(value = PodFact.class, name = PodFact.KIND)
})
public sealed interface Fact permits MemberFact, NodeFact, PodFact {
    /** A later fact with the same key replaces this one. */
    Key key();

    /** Names a fact. The id is the object's name, after {@code namespace/} if it has one. */
    record Key(String kind, String id) {
        public Key {
            requireNonNull(kind);
            requireNonNull(id);
        }
    }
}
