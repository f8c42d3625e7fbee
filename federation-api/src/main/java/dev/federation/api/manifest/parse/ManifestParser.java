package dev.federation.api.manifest.parse;

import dev.federation.api.manifest.parse.ManifestException.Kind;

/** Parses a manifest's text as YAML or JSON, whichever it is. */
public final class ManifestParser {
    public static final int MAX_BYTES = 8 << 20;

    /** Counts the items of a List, but not the Clusters, Namespaces and Checks of a fleet's set-up. */
    public static final int MAX_OBJECTS = 1000;

    private ManifestParser() {}

    public static ParsedManifest parse(byte[] body) {
        return parse(TextDecoder.text(body));
    }

    /** Text that starts with a brace is tried as JSON first and then as YAML, whose flow style starts the same way. */
    public static ParsedManifest parse(String text) {
        if (!text.stripLeading().startsWith("{")) {
            return YamlReader.read(text);
        }
        try {
            return JsonReader.read(text);
        } catch (ManifestException notJson) {
            if (notJson.kind() != Kind.UNREADABLE) {
                throw notJson;
            }
            try {
                return YamlReader.read(text);
            } catch (ManifestException notYaml) {
                throw notYaml.kind() == Kind.UNREADABLE && JsonReader.looksLikeJson(text) ? notJson : notYaml;
            }
        }
    }
}
