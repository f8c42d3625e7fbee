package dev.federation.api.manifest.parse;

import dev.federation.api.json.Field;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Finds {@code {{ }}} that YAML took for text, because it is in quotes or in the middle of a value. */
public final class UnrenderedTemplates {
    static final String UNRENDERED = "{{ }} looks like a template that was not rendered";
    public static final String HELM_WARNING = "looks like a Helm template that was not rendered, and is sent as it is";

    /** Fields that name something. A template in one of them cannot be meant for the program in the container. */
    private static final Pattern NAMING = Pattern.compile(
            "name|\\w+Name|image|imagePullPolicy|serviceAccount|schedule|host|key|type|port|targetPort|mountPath");

    private static final Set<String> FREE_MAPS =
            Set.of("annotations", "data", "stringData", "volumeAttributes", "options");
    private static final Pattern HELM = Pattern.compile("\\{\\{-?\\s*+\\$?\\.(?:Values|Release|Chart)\\.");

    private UnrenderedTemplates() {}

    static boolean isIn(Field field) {
        return field.node().isString() && field.node().stringValue().contains("{{");
    }

    /** The first string that uses {@code .Values}, {@code .Release} or {@code .Chart}, which only Helm could render. */
    public static Optional<Field> findHelmTemplate(Field value) {
        JsonNode node = value.node();
        if (node.isString()) {
            return isIn(value) && HELM.matcher(node.stringValue()).find() ? Optional.of(value) : Optional.empty();
        }
        Collection<Field> parts = node.isObject() ? value.entries().values() : itemsOf(value);
        return parts.stream()
                .map(UnrenderedTemplates::findHelmTemplate)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Rejects a template in a field that names something, such as {@code image}. */
    public static void checkNames(Field value) {
        itemsOf(value).forEach(UnrenderedTemplates::checkNames);
        if (value.node().isObject()) {
            value.entries().forEach((name, field) -> {
                if (isIn(field) && NAMING.matcher(name).matches()) {
                    throw field.invalid(UNRENDERED);
                }
                if (!FREE_MAPS.contains(name)) {
                    checkNames(field);
                }
            });
        }
    }

    private static List<Field> itemsOf(Field value) {
        return value.node().isArray() ? value.items() : List.of();
    }
}
