package dev.federation.server.release;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Compares a release's reply with today's, which may have more fields and may word its messages differently. */
final class ReplyChanges {
    private static final Pattern WORD = Pattern.compile("[\\w-]+");

    private ReplyChanges() {}

    static List<String> between(String path, JsonNode earlier, JsonNode now) {
        JsonNode expected = earlier.deepCopy();
        // Events are stored as text, and so keep their words.
        if (!path.endsWith("/events")) {
            Set<String> names = new HashSet<>(List.of("east", "west"));
            names.addAll(earlier.findValuesAsString("cluster"));
            names.addAll(earlier.path("checks").findValuesAsString("name"));
            takeNewWording(expected, now, names);
        }
        return Losses.between(expected, now).stream()
                .map(loss -> path + ": " + loss)
                .toList();
    }

    /** A message is the same if it still has every number, and names the same clusters and checks. */
    private static void takeNewWording(JsonNode expected, JsonNode now, Set<String> names) {
        if (expected instanceof ObjectNode object) {
            String reworded = now.path("message").asString("");
            if (object.has("message")
                    && !reworded.isBlank()
                    && facts(reworded, names)
                            .containsAll(facts(object.get("message").asString(), names))) {
                object.put("message", reworded);
            }
            object.forEachEntry((name, value) -> takeNewWording(value, now.path(name), names));
        } else {
            for (int i = 0; i < expected.size(); i++) {
                takeNewWording(expected.get(i), now.path(i), names);
            }
        }
    }

    private static Set<String> facts(String message, Set<String> names) {
        return WORD.matcher(message)
                .results()
                .map(MatchResult::group)
                .filter(word -> names.contains(word) || word.matches(".*\\d.*"))
                .collect(Collectors.toSet());
    }
}
