package dev.federation.api.manifest;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Field;
import java.util.regex.Pattern;

/** Checks the data of ConfigMaps and Secrets here, where the refusal is sure not to quote it. */
final class ConfigData {
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*+={0,2}");

    private ConfigData() {}

    static void check(ObjectRef ref, Field object) {
        if (ref.groupKind().equals("ConfigMap")) {
            check(object.get("data"), object.get("binaryData"));
        } else if (ref.groupKind().equals("Secret")) {
            check(object.get("stringData"), object.get("data"));
        }
    }

    private static void check(Field plain, Field encoded) {
        plain.entries().values().forEach(value -> value.text(""));
        for (Field value : encoded.entries().values()) {
            String text = value.text("").replace("\n", "").replace("\r", "");
            if (text.length() % 4 != 0 || !BASE64.matcher(text).matches()) {
                throw value.invalid("must be base64");
            }
        }
    }
}
