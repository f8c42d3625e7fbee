package dev.federation.api.text;

import java.util.Optional;
import java.util.regex.Pattern;

/** Kubernetes' rules for names. Each method says what is wrong with a text, quoting it, or nothing if it is right. */
public final class Names {
    private static final int LONGEST_LABEL = 63;
    private static final int LONGEST_SUBDOMAIN = 253;
    private static final String DNS_PART = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";
    private static final Pattern DNS_LABEL = Pattern.compile(DNS_PART);
    private static final Pattern DNS_SUBDOMAIN = Pattern.compile(DNS_PART + "(?:\\." + DNS_PART + ")*");
    private static final Pattern LABEL_TEXT = Pattern.compile("[A-Za-z0-9](?:[\\w.-]*[A-Za-z0-9])?");
    private static final String LABEL_CHARACTERS = "letters, digits, '-', '_' and '.'";

    private Names() {}

    /** The rule for namespaces and containers. */
    public static Optional<String> dnsLabelProblem(String text) {
        return problem(text, LONGEST_LABEL, DNS_LABEL, "lower-case letters, digits and '-'");
    }

    /** The rule for most objects. */
    public static Optional<String> dnsSubdomainProblem(String text) {
        return problem(text, LONGEST_SUBDOMAIN, DNS_SUBDOMAIN, "lower-case letters, digits, '-' and '.'");
    }

    /** A name, after an optional DNS subdomain and a slash. Taint keys and resource names follow it too. */
    public static Optional<String> labelKeyProblem(String text) {
        int slash = text.indexOf('/');
        if (slash < 0) {
            return problem(text, LONGEST_LABEL, LABEL_TEXT, LABEL_CHARACTERS);
        }
        return dnsSubdomainProblem(text.substring(0, slash))
                .or(() -> problem(text.substring(slash + 1), LONGEST_LABEL, LABEL_TEXT, LABEL_CHARACTERS))
                .map(problem -> "in " + Excerpt.quoted(text) + ", " + problem);
    }

    /** A label's value may be empty. */
    public static Optional<String> labelValueProblem(String text) {
        return text.isEmpty() ? Optional.empty() : problem(text, LONGEST_LABEL, LABEL_TEXT, LABEL_CHARACTERS);
    }

    private static Optional<String> problem(String text, int longest, Pattern form, String characters) {
        if (text.isEmpty()) {
            return Optional.of("a name must not be empty");
        }
        if (text.length() > longest) {
            return Optional.of(Excerpt.quoted(text) + " is longer than " + longest + " characters");
        }
        if (!form.matcher(text).matches()) {
            return Optional.of(Excerpt.quoted(text) + " must consist of " + characters
                    + ", and start and end with a letter or digit");
        }
        return Optional.empty();
    }
}
