package dev.federation.api.model.projection;

import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Rejects the affinity and spread rules, required or preferred, that an API server would reject in a new pod. */
final class PeerValidation {
    private static final String MATCH = "matchLabelKeys";
    private static final String MISMATCH = "mismatchLabelKeys";

    private PeerValidation() {}

    /**
     * {@code unmergedKeys} are the label keys that an API server has yet to merge into the selectors. The set is empty
     * for a pod that came from an API server.
     */
    static void check(Field spec, Set<String> unmergedKeys) {
        terms(spec).forEach(term -> checkKeys(term, unmergedKeys));
        Set<List<String>> seen = new HashSet<>();
        for (Field constraint : spec.get("topologySpreadConstraints").items()) {
            String action = constraint.get("whenUnsatisfiable").text("");
            if (!seen.add(List.of(constraint.get("topologyKey").text(""), action))) {
                throw constraint.invalid("an earlier constraint has the same topologyKey and whenUnsatisfiable");
            }
            if (constraint.get("minDomains").present() && !action.equals("DoNotSchedule")) {
                throw constraint.get("minDomains").invalid("needs whenUnsatisfiable: DoNotSchedule");
            }
            checkKeys(constraint, unmergedKeys);
        }
    }

    /** All terms of pod affinity and anti-affinity, required or preferred. */
    static Stream<Field> terms(Field spec) {
        return Stream.of("podAffinity", "podAntiAffinity")
                .map(spec.get("affinity")::get)
                .flatMap(rules -> Stream.concat(
                        rules.get("requiredDuringSchedulingIgnoredDuringExecution").items().stream(),
                        rules.get("preferredDuringSchedulingIgnoredDuringExecution").items().stream()
                                .map(weighted -> weighted.get("podAffinityTerm"))));
    }

    private static void checkKeys(Field rule, Set<String> unmergedKeys) {
        Field selector = rule.get("labelSelector");
        for (String keys : List.of(MATCH, MISMATCH)) {
            if (!selector.present() && !rule.get(keys).items().isEmpty()) {
                throw rule.get(keys).invalid("needs a labelSelector");
            }
        }
        for (Field item : rule.get(MATCH).items()) {
            String key = item.text();
            if (rule.get(MISMATCH).items().stream().map(Field::text).anyMatch(key::equals)) {
                throw item.invalid("is in " + MISMATCH + " too");
            }
            // The API server merges first, and then objects to a key that the selector names twice.
            long named = Selectors.read(selector).requirements().stream()
                    .filter(requirement -> requirement.key().equals(key))
                    .count();
            if (named + (unmergedKeys.contains(key) ? 1 : 0) > 1) {
                throw item.invalid("is in the labelSelector too");
            }
        }
    }
}
