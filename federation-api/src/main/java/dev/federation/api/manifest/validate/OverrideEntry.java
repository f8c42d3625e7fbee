package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One entry of a Placement's {@code overrides}, with its fields checked. */
public record OverrideEntry(Field field, LabelSelector clusterSelector, List<Field> operations) {
    private static final int MOST_OBJECTS_SHOWN = 20;

    static List<OverrideEntry> readAll(Field overrides) {
        return overrides.items().stream().map(OverrideEntry::read).toList();
    }

    /** The indexes of the objects that this override targets. Throws if there is none. */
    public List<Integer> targetsAmong(List<ObjectRef> objects) {
        Field target = field.get("target");
        String kind = target.get("kind").text();
        Field name = target.get("name");
        Field apiVersion = target.get("apiVersion");
        List<Integer> found = IntStream.range(0, objects.size())
                .filter(i -> objects.get(i).kind().equals(kind)
                        && admits(name, objects.get(i).name())
                        && admits(apiVersion, objects.get(i).apiVersion()))
                .boxed()
                .toList();
        if (found.isEmpty()) {
            String shown = objects.stream()
                    .sorted(Comparator.comparing(object -> !object.kind().equalsIgnoreCase(kind)))
                    .limit(MOST_OBJECTS_SHOWN)
                    .map(object -> apiVersion.present() ? object.apiVersion() + " " + object : object.toString())
                    .collect(Collectors.joining(", "));
            int more = objects.size() - MOST_OBJECTS_SHOWN;
            throw target.invalid(
                    "matches nothing in the bundle, which has " + shown + (more > 0 ? " and " + more + " more" : ""));
        }
        return found;
    }

    private static boolean admits(Field wanted, String actual) {
        return wanted.text(actual).equals(actual);
    }

    private static OverrideEntry read(Field override) {
        Field target = override.only("clusterSelector", "target", "patch").get("target");
        target.only("apiVersion", "kind", "name").textMap();
        target.get("kind").text();
        Field patch = override.get("patch");
        if (!patch.present()) {
            throw patch.invalid("is required");
        }
        patch.items().forEach(JsonPatchValidation::check);
        return new OverrideEntry(override, Selectors.read(override.get("clusterSelector")), patch.items());
    }
}
