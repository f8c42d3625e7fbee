package dev.federation.server.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Examples with a few of their words or signs changed, which gets further into a parser than random text does. */
final class Mutations {
    private static final Pattern TOKEN = Pattern.compile("(?s)\"[^\"]*\"|[A-Za-z]+|\\d+|.");
    private static final List<String> AWKWARD = List.of(
            "",
            "null",
            "\"\"",
            "[]",
            "{}",
            "[null]",
            "true",
            "0",
            "7",
            "-1",
            "1.5",
            "2147483648",
            "9223372036854775807",
            "1e999999999",
            ".inf",
            "\"\\u0000\"",
            "\"\\ud800\"",
            "\0",
            "é",
            "\n",
            ",",
            "(",
            ":",
            "*a",
            "&a ",
            "!!binary ",
            "<<",
            "\n---\n",
            "9".repeat(2000),
            "[".repeat(5000),
            "{\"a\":".repeat(5000));

    private record Edit(int at, String text, boolean inserts) {}

    private Mutations() {}

    static Arbitrary<String> of(List<String> examples) {
        return Arbitraries.of(examples).flatMap(example -> {
            List<String> tokens =
                    TOKEN.matcher(example).results().map(MatchResult::group).toList();
            Arbitrary<Integer> places = Arbitraries.randomValue(random -> random.nextInt(tokens.size()));
            Arbitrary<String> texts = Arbitraries.oneOf(Arbitraries.of(AWKWARD), Arbitraries.of(tokens));
            return Combinators.combine(places, texts, Arbitraries.of(false, false, true))
                    .as(Edit::new)
                    .list()
                    .ofMinSize(1)
                    .ofMaxSize(2)
                    .map(edits -> apply(edits, tokens));
        });
    }

    /** The JSON with each of its words, numbers and fields in turn missing. */
    static List<String> withOneValueMissing(String json) {
        return Pattern.compile("(?<=[:\\[,])(\"[^\"]*\"(?!:)|\\d+|true)|\"\\w+\"(?=:)")
                .matcher(json)
                .results()
                .map(found -> json.substring(0, found.start())
                        + (found.group(1) == null ? "\"other\"" : "null")
                        + json.substring(found.end()))
                .toList();
    }

    private static String apply(List<Edit> edits, List<String> tokens) {
        List<String> changed = new ArrayList<>(tokens);
        edits.forEach(edit -> changed.set(edit.at(), edit.text() + (edit.inserts() ? tokens.get(edit.at()) : "")));
        return String.join("", changed);
    }
}
