package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.feature.checks.outgoing.Placeholder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * PromQL with placeholders. They are allowed only in the values of label matchers. In other strings, such as the
 * arguments of {@code label_replace}, this class could not tell how to escape the text.
 */
final class QueryTemplate {
    private static final Pattern REGEX_SYNTAX = Pattern.compile("[\\\\.+*?()|\\[\\]{}^$]");

    private final String text;
    private final List<Function<CheckInput, String>> parts = new ArrayList<>();

    /** The index up to which the text has been split into parts. */
    private int taken;

    private QueryTemplate(String text) {
        this.text = text;
    }

    static QueryTemplate parse(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("must not be blank");
        }
        QueryTemplate template = new QueryTemplate(text);
        template.scan();
        return template;
    }

    String fill(CheckInput input) {
        return parts.stream().map(part -> part.apply(input)).collect(Collectors.joining());
    }

    private void scan() {
        char previous = ' ';
        boolean inComment = false;
        int at = 0;
        while (at < text.length()) {
            char next = text.charAt(at);
            if (text.startsWith(Placeholder.OPEN, at)) {
                throw misplaced(at);
            }
            if (inComment || next == '#') {
                inComment = next != '\n' && next != '\r';
            } else if (!Character.isWhitespace(next)) {
                if (next == '"' || next == '\'' || next == '`') {
                    at = scanString(at, previous);
                }
                previous = next;
            }
            at++;
        }
        takeUpTo(text.length());
    }

    /** Returns where the string closes. The operators of matchers end in {@code =}, or for a regex in {@code ~}. */
    private int scanString(int start, char before) {
        char quote = text.charAt(start);
        boolean raw = quote == '`';
        int at = start + 1;
        while (at < text.length() && text.charAt(at) != quote) {
            if (text.startsWith(Placeholder.OPEN, at)) {
                if (raw || (before != '=' && before != '~')) {
                    throw misplaced(at);
                }
                Placeholder placeholder = Placeholder.at(text, at);
                takeUpTo(at);
                parts.add(input -> {
                    String value = placeholder.valueFor(input);
                    return escaped(before == '~' ? literalRegex(value) : value, quote);
                });
                at += placeholder.toString().length();
                taken = at;
            } else {
                at += !raw && text.charAt(at) == '\\' ? 2 : 1;
            }
        }
        if (at >= text.length()) {
            throw new IllegalArgumentException(
                    "has a string that opens at character " + (start + 1) + " and never closes");
        }
        return at;
    }

    private void takeUpTo(int end) {
        String literal = text.substring(taken, end);
        parts.add(input -> literal);
    }

    private IllegalArgumentException misplaced(int at) {
        Placeholder placeholder = Placeholder.at(text, at);
        return new IllegalArgumentException(
                "%s may stand only in the quoted value of a label matcher, as in up{job=\"%s\"}"
                        .formatted(placeholder, placeholder));
    }

    /** A regex that matches exactly the value. It is a group, so that the text around it cannot change its meaning. */
    private static String literalRegex(String value) {
        return "(?:" + REGEX_SYNTAX.matcher(value).replaceAll("\\\\$0") + ")";
    }

    private static String escaped(String value, char quote) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            if (next < ' ') {
                escaped.append("\\x%02x".formatted((int) next));
            } else {
                escaped.append(next == quote || next == '\\' ? "\\" : "").append(next);
            }
        }
        return escaped.toString();
    }
}
