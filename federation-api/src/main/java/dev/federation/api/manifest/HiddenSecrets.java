package dev.federation.api.manifest;

import dev.federation.api.json.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the placeholders that replace secrets in a check's settings, in replies and exports. */
public final class HiddenSecrets {
    public static final String PLACEHOLDER = "(hidden)";

    private HiddenSecrets() {}

    /**
     * The position of one placeholder.
     *
     * @param key the entry within the setting, if the setting is a map such as {@code headers}
     */
    public record Place(String setting, @Nullable String key) {
        /**
         * The environment variable from which fedctl takes the secret. The name is derived and not configurable,
         * because otherwise whoever can edit the manifest could have any secret of the pipeline sent to a check's URL.
         */
        public String variable(String namespace, String check) {
            return Stream.concat(Stream.of("FEDCTL_SECRET", namespace, check), Stream.ofNullable(key))
                    .map(part -> part.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_"))
                    .collect(Collectors.joining("__"));
        }

        public Field fieldIn(Field settings) {
            return key == null ? settings.get(setting) : settings.get(setting).get(key);
        }

        public Optional<String> valueIn(JsonNode settings) {
            return (key == null
                            ? settings.path(setting)
                            : settings.path(setting).path(key))
                    .stringValueOpt();
        }

        /** Replaces the placeholder, in the same settings in which {@link HiddenSecrets#in} found this place. */
        public void fill(JsonNode settings, String value) {
            if (key == null) {
                ((ObjectNode) settings).put(setting, value);
            } else {
                ((ObjectNode) settings.path(setting)).put(key, value);
            }
        }
    }

    public static List<Place> in(JsonNode settings) {
        List<Place> places = new ArrayList<>(List.of(new Place("secret", null)));
        settings.path("headers").propertyNames().forEach(header -> places.add(new Place("headers", header)));
        return places.stream()
                .filter(place -> place.valueIn(settings).equals(Optional.of(PLACEHOLDER)))
                .toList();
    }
}
