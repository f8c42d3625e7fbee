package dev.federation.api.manifest.validate;

import dev.federation.api.json.Field;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.text.Names;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Validates ConfigMaps and Secrets with messages that quote nothing. It runs before the other validations and the
 * member's API server, which do quote: a mistake in quotes or indentation can put a Secret's value into a name, a label
 * or a key.
 */
public final class ConfigDataValidation {
    /** Replaces a Secret's values in a workload's history, and so is rejected as a value. */
    public static final String HIDDEN = "(hidden)";

    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*+={0,2}");
    private static final Pattern KEY = Pattern.compile("(?!\\.$|\\.\\.)[\\w.-]{1,253}");

    private ConfigDataValidation() {}

    static void check(Field object) {
        if (!object.get("apiVersion").text().equals("v1")) {
            return;
        }
        String kind = object.get("kind").text();
        if (kind.equals("ConfigMap")) {
            check(object.get("data"), object.get("binaryData"));
        } else if (kind.equals("Secret")) {
            checkMetadata(object.get("metadata"));
            object.get("type").checked(ManifestDocument::whitespaceProblem);
            for (String entries : List.of("stringData", "data")) {
                for (Field value : object.get(entries).entries().values()) {
                    if (value.node().stringValue("").equals(HIDDEN)) {
                        throw value.invalid("is the placeholder that a workload's history shows; send the"
                                + " real value, or use rollback");
                    }
                }
            }
            check(object.get("stringData"), object.get("data"));
        }
    }

    private static void checkMetadata(Field metadata) {
        Stream.of("name", "generateName", "namespace").map(metadata::get).forEach(name -> {
            name.checked(ManifestDocument::whitespaceProblem);
        });
        for (String map : List.of("labels", "annotations")) {
            metadata.get(map).entries().forEach((key, value) -> {
                if (Names.labelKeyProblem(key.toLowerCase(Locale.ROOT)).isPresent()
                        || (map.equals("labels") && Names.labelKeyProblem(key).isPresent())) {
                    throw value.invalidKey("a key is not written like app or example.com/app");
                }
            });
        }
        for (Field value : metadata.get("labels").entries().values()) {
            if (Names.labelValueProblem(value.text("")).isPresent()) {
                throw value.invalid("must be at most 63 letters, digits, '-', '_' and '.', "
                        + "and start and end with a letter or digit");
            }
        }
    }

    private static void check(Field plain, Field encoded) {
        for (Field entries : List.of(plain, encoded)) {
            entries.entries().forEach((key, value) -> {
                if (!KEY.matcher(key).matches()) {
                    throw value.invalidKey(
                            "a key must be 1 to 253 letters, digits, '-', '_' and '.', with ': ' after it");
                }
                value.text("");
            });
        }
        for (Field value : encoded.entries().values()) {
            String text = value.text("").replace("\n", "").replace("\r", "");
            if (text.length() % 4 != 0 || !BASE64.matcher(text).matches()) {
                throw value.invalid("must be base64");
            }
        }
    }
}
