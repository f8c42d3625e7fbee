package dev.federation.server.release;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Compares JSON that may have gained fields. */
final class Losses {
    private Losses() {}

    /** The places whose earlier value is now missing or different. Items may have moved, as those of sets do. */
    static List<String> between(JsonNode earlier, JsonNode now) {
        return at("", earlier, now);
    }

    private static List<String> at(String path, JsonNode earlier, JsonNode now) {
        List<String> losses = new ArrayList<>();
        if (earlier.isObject() && now.isObject()) {
            earlier.forEachEntry((name, value) -> losses.addAll(at(path + "/" + name, value, now.path(name))));
        } else if (earlier.isArray() && now.isArray() && earlier.size() == now.size()) {
            for (int i = 0; i < earlier.size(); i++) {
                JsonNode item = earlier.get(i);
                if (now.valueStream().noneMatch(other -> between(item, other).isEmpty())) {
                    losses.addAll(at(path + "/" + i, item, now.get(i)));
                }
            }
        } else if (!earlier.equals(now)) {
            losses.add(path + " was " + earlier + " and is " + (now.isMissingNode() ? "missing" : now));
        }
        return losses;
    }
}
