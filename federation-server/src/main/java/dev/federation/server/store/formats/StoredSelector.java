package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.List;

/** A label selector. */
record StoredSelector(List<StoredRequirement> requirements) {

    static StoredSelector of(LabelSelector selector) {
        return new StoredSelector(map(selector.requirements(), StoredRequirement::of));
    }

    LabelSelector toDomain() {
        return new LabelSelector(map(requirements, StoredRequirement::toDomain));
    }

    record StoredRequirement(String key, StoredOperator operator, List<String> values) {

        static StoredRequirement of(Requirement requirement) {
            return new StoredRequirement(
                    requirement.key(), StoredOperator.of(requirement.operator()), requirement.values());
        }

        Requirement toDomain() {
            return new Requirement(key, operator.toDomain(), values);
        }
    }

    enum StoredOperator {
        @JsonProperty("In")
        IN,
        @JsonProperty("NotIn")
        NOT_IN,
        @JsonProperty("Exists")
        EXISTS,
        @JsonProperty("DoesNotExist")
        DOES_NOT_EXIST,
        @JsonProperty("Gt")
        GT,
        @JsonProperty("Lt")
        LT;

        static StoredOperator of(Requirement.Operator value) {
            return switch (value) {
                case IN -> IN;
                case NOT_IN -> NOT_IN;
                case EXISTS -> EXISTS;
                case DOES_NOT_EXIST -> DOES_NOT_EXIST;
                case GT -> GT;
                case LT -> LT;
            };
        }

        Requirement.Operator toDomain() {
            return inverse(this, Requirement.Operator.values(), StoredOperator::of);
        }
    }
}
