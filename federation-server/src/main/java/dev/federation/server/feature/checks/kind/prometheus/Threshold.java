package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.api.json.Field;
import java.math.BigDecimal;
import java.util.List;

/** The comparison that every value of a query must satisfy, such as {@code < 0.01}. */
record Threshold(String operator, double limit) {
    private static final List<String> OPERATORS = List.of("<", "<=", "==", "!=", ">=", ">");

    static Threshold read(Field threshold) {
        Field operator = threshold.only("operator", "value").get("operator");
        if (!OPERATORS.contains(operator.text())) {
            throw operator.invalid("must be one of " + String.join(" ", OPERATORS));
        }
        Field value = threshold.get("value");
        double limit = value.node().isNumber() ? value.node().numberValue().doubleValue() : Double.NaN;
        if (!Double.isFinite(limit)) {
            throw value.invalid(value.present() ? "must be a finite number" : "is required");
        }
        return new Threshold(operator.text(), limit);
    }

    /** False for NaN and the infinities, which a query gives when it divides by zero traffic. */
    boolean holdsFor(double value) {
        return Double.isFinite(value)
                && switch (operator) {
                    case "<" -> value < limit;
                    case "<=" -> value <= limit;
                    case "==" -> value == limit;
                    case "!=" -> value != limit;
                    case ">=" -> value >= limit;
                    case ">" -> value > limit;
                    default -> throw new IllegalStateException("no operator " + operator);
                };
    }

    @Override
    public String toString() {
        return operator + " " + BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
    }
}
