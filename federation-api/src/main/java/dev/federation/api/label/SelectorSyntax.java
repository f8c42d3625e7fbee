package dev.federation.api.label;

import dev.federation.api.label.Requirement.Operator;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The syntax of {@code kubectl -l}. */
final class SelectorSyntax {
    private static final String WORD = "[^\\s!=<>(),]";
    private static final Pattern PRESENCE = Pattern.compile("(!?)\\s*+(" + WORD + "++)");
    private static final Pattern COMPARISON = Pattern.compile("(" + WORD + "++)\\s*+(==?|!=|<|>)\\s*+(" + WORD + "*+)");
    private static final Pattern MEMBERSHIP = Pattern.compile("(" + WORD + "++)\\s++(in|notin)\\s*+\\(([^()]*+)\\)");
    private static final Pattern INTEGER = Pattern.compile("\\d{1,18}");

    private SelectorSyntax() {}

    static LabelSelector parse(String text) {
        if (text.isBlank()) {
            return LabelSelector.EVERYTHING;
        }
        List<Requirement> requirements = new ArrayList<>();
        int start = 0;
        boolean inSet = false;
        for (int i = 0; i <= text.length(); i++) {
            if (i == text.length() || (text.charAt(i) == ',' && !inSet)) {
                requirements.add(checked(requirement(text.substring(start, i).strip())));
                start = i + 1;
            } else if (text.charAt(i) == '(' || text.charAt(i) == ')') {
                inSet = text.charAt(i) == '(';
            }
        }
        return new LabelSelector(requirements);
    }

    static String format(Requirement requirement) {
        String key = requirement.key();
        String values = String.join(",", requirement.values());
        boolean single = requirement.values().size() == 1;
        return switch (requirement.operator()) {
            case IN -> single ? key + "=" + values : key + " in (" + values + ")";
            case NOT_IN -> single ? key + "!=" + values : key + " notin (" + values + ")";
            case EXISTS -> key;
            case DOES_NOT_EXIST -> "!" + key;
            case GT -> key + ">" + values;
            case LT -> key + "<" + values;
        };
    }

    private static Requirement requirement(String text) {
        Matcher parts = PRESENCE.matcher(text);
        if (parts.matches()) {
            Operator operator = parts.group(1).isEmpty() ? Operator.EXISTS : Operator.DOES_NOT_EXIST;
            return new Requirement(parts.group(2), operator, List.of());
        }
        if (parts.usePattern(COMPARISON).matches()) {
            return new Requirement(parts.group(1), operator(parts.group(2)), List.of(parts.group(3)));
        }
        if (parts.usePattern(MEMBERSHIP).matches()) {
            List<String> values = Arrays.stream(parts.group(3).split(",", -1))
                    .map(String::strip)
                    .toList();
            return new Requirement(parts.group(1), operator(parts.group(2)), values);
        }
        throw new IllegalArgumentException((text.isEmpty()
                        ? "a comma needs a condition on each side"
                        : Excerpt.quoted(text) + " is not a condition")
                + "; write key=value, key!=value, key in (a,b), key notin (a,b), key or !key");
    }

    private static Operator operator(String symbol) {
        return switch (symbol) {
            case "!=", "notin" -> Operator.NOT_IN;
            case ">" -> Operator.GT;
            case "<" -> Operator.LT;
            default -> Operator.IN;
        };
    }

    private static Requirement checked(Requirement requirement) {
        Optional<String> problem = Names.labelKeyProblem(requirement.key());
        boolean numeric = requirement.operator() == Operator.GT || requirement.operator() == Operator.LT;
        for (String value : requirement.values()) {
            problem = problem.or(() -> numeric && !INTEGER.matcher(value).matches()
                    ? Optional.of(Excerpt.quoted(value) + " must be a whole number to be compared with < or >")
                    : Names.labelValueProblem(value));
        }
        if (problem.isPresent()) {
            throw new IllegalArgumentException(problem.get());
        }
        return requirement;
    }
}
