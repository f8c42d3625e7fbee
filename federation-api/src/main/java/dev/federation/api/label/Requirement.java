package dev.federation.api.label;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One condition on one label. Only node selectors may use {@code Gt} and {@code Lt}. */
public record Requirement(String key, Operator operator, List<String> values) {
    public Requirement {
        requireNonNull(key);
        requireNonNull(operator);
        values = List.copyOf(values);
    }

    public enum Operator {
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
        LT
    }

    public static Requirement equal(String key, String value) {
        return new Requirement(key, Operator.IN, List.of(value));
    }

    /** Whether the label's value, null where the label is absent, meets the condition. */
    public boolean accepts(@Nullable String value) {
        if (value == null) {
            return operator == Operator.NOT_IN || operator == Operator.DOES_NOT_EXIST;
        }
        return switch (operator) {
            case IN -> values.contains(value);
            case NOT_IN -> !values.contains(value);
            case EXISTS -> true;
            case DOES_NOT_EXIST -> false;
            case GT -> compareAsNumbers(value) > 0;
            case LT -> compareAsNumbers(value) < 0;
        };
    }

    /** A cheap test that rules out most values that are not integers, to avoid the cost of a failed parse. */
    public static boolean mayBeNumber(String value) {
        for (int i = 1; i < value.length(); i++) {
            if (!Character.isDigit(value.charAt(i))) {
                return false;
            }
        }
        return !value.isEmpty() && !Character.isLetter(value.charAt(0));
    }

    /** Returns zero, which satisfies neither {@code Gt} nor {@code Lt}, unless each side is a single integer. */
    private int compareAsNumbers(String value) {
        try {
            return values.size() == 1 && mayBeNumber(value) && mayBeNumber(values.get(0))
                    ? Long.compare(Long.parseLong(value), Long.parseLong(values.get(0)))
                    : 0;
        } catch (NumberFormatException notANumber) {
            return 0;
        }
    }
}
