package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** One object of a member cluster, reduced to the fields that affect scheduling. A snapshot is a set of these. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "fact")
@JsonSubTypes({
    @JsonSubTypes.Type(value = MemberFact.class, name = MemberFact.KIND),
    @JsonSubTypes.Type(value = NodeFact.class, name = NodeFact.KIND),
    @JsonSubTypes.Type(value = PodFact.class, name = PodFact.KIND),
    @JsonSubTypes.Type(value = NamespaceFact.class, name = NamespaceFact.KIND),
    @JsonSubTypes.Type(value = ServiceFact.class, name = ServiceFact.KIND),
    @JsonSubTypes.Type(value = LimitRangeFact.class, name = LimitRangeFact.KIND),
    @JsonSubTypes.Type(value = QuotaFact.class, name = QuotaFact.KIND),
    @JsonSubTypes.Type(value = RuntimeClassFact.class, name = RuntimeClassFact.KIND),
    @JsonSubTypes.Type(value = ClaimFact.class, name = ClaimFact.KIND),
    @JsonSubTypes.Type(value = VolumeFact.class, name = VolumeFact.KIND),
    @JsonSubTypes.Type(value = StorageClassFact.class, name = StorageClassFact.KIND)
})
public sealed interface Fact
        permits MemberFact,
                NodeFact,
                PodFact,
                NamespaceFact,
                ServiceFact,
                LimitRangeFact,
                QuotaFact,
                RuntimeClassFact,
                ClaimFact,
                VolumeFact,
                StorageClassFact {
    /** A later fact with the same key replaces this one. */
    Key key();

    /** Names a fact. The id is the object's name, after {@code namespace/} if it has one. */
    record Key(String kind, String id) {
        public Key {
            requireNonNull(kind);
            requireNonNull(id);
        }

        /** The id without its namespace. */
        public String name() {
            return id.substring(id.indexOf('/') + 1);
        }
    }
}
