package dev.federation.api.manifest.parse;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Explains YAML errors in our own words, because SnakeYAML's messages quote the text, which may hold a secret. */
public final class YamlProblems {
    static final String UNRENDERED_TEMPLATE = UnrenderedTemplates.UNRENDERED + "; render it first, or put it in quotes";

    /** Pairs of a phrase in SnakeYAML's message and our advice for it. The first phrase that matches wins. */
    private static final List<Map.Entry<String, String>> ADVICE = List.of(
            Map.entry("(TAB)", "a tab cannot indent YAML; use spaces"),
            Map.entry("cannot start any token", "text that starts with this character must be in quotes"),
            Map.entry(
                    "mapping values are not allowed",
                    "a key cannot start here; check the indentation, and quote text that holds ': '"),
            Map.entry("sequence entries are not allowed", "a list item cannot start here; put it on a line of its own"),
            Map.entry("could not find expected ':'", "a key lacks its ': '"),
            Map.entry("escape", "a backslash starts an escape that YAML does not have; use single quotes"),
            Map.entry("quoted scalar", "a quote is not closed"),
            Map.entry("while parsing a flow", "a bracket is not closed, or a comma is missing"),
            Map.entry("while parsing a block", "the indentation does not line up, or text follows a closing quote"),
            Map.entry("<document start>", "a document cannot start here; check the indentation, or put --- before it"));

    private YamlProblems() {}

    static ManifestException explain(MarkedYAMLException malformed, String text) {
        String said = malformed.getContext() + " " + malformed.getProblem();
        Mark found = malformed.getProblemMark();
        Mark begun = requireNonNullElse(malformed.getContextMark(), found);
        // The parser notices an unfinished key, quote or file only later, so point to where the construct began.
        Mark where = found.getIndex() == YamlSource.withFinalNewline(text).length()
                        || said.contains("a simple key")
                        || said.contains("a quoted scalar")
                ? begun
                : found;
        String line = text.lines().skip(where.getLine()).findFirst().orElse("");
        String advice = ADVICE.stream()
                .filter(entry -> said.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("not valid YAML");
        if (line.contains("{{") && !said.contains("(TAB)")) {
            advice = UNRENDERED_TEMPLATE;
        } else if (line.startsWith("```")) {
            advice = "a Markdown fence is no part of the manifest; remove it";
        } else if (said.contains("while parsing a flow") && begun.getLine() != where.getLine()) {
            advice += ", since line " + (begun.getLine() + 1);
        }
        return new ManifestException(
                ManifestException.Kind.UNREADABLE,
                "line " + (where.getLine() + 1) + ", column " + (where.getColumn() + 1) + ": " + advice
                        + lostLineBreaksHint(text));
    }

    /** Empty unless the text looks as if {@code curl -d} had joined its lines. */
    public static String lostLineBreaksHint(String text) {
        return text.contains("kind:") && text.lines().limit(2).count() == 1
                ? " (the text has no line breaks: curl -d drops them, --data-binary keeps them)"
                : "";
    }
}
