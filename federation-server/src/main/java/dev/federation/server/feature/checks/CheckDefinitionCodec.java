package dev.federation.server.feature.checks;

import static java.util.Objects.requireNonNull;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.HiddenSecrets;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.store.encryption.ManifestCipher;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns an admin's JSON into a check's definition, and back. Settings hold secrets, so only this class decrypts them.
 */
@Component
final class CheckDefinitionCodec {
    private final Map<CheckType, CheckKind> kinds;
    private final ManifestCipher cipher;

    CheckDefinitionCodec(List<CheckKind> kinds, ManifestCipher cipher) {
        this.kinds = kinds.stream().collect(Collectors.toUnmodifiableMap(CheckKind::type, Function.identity()));
        this.cipher = cipher;
    }

    /**
     * Validates and encrypts a definition. It removes {@code type} and {@code required} from the body, which leaves the
     * settings. May block.
     */
    CheckDefinition read(CheckDefinition.Key key, Field body) {
        CheckType type = body.get("type").parsed(CheckType::parse);
        CheckRule rule = new CheckRule(key.name(), type, body.get("required").bool(false), UUID.randomUUID());
        ObjectNode settings = ((ObjectNode) body.node()).remove(List.of("type", "required"));
        HiddenSecrets.in(settings).stream().findFirst().ifPresent(place -> {
            throw place.fieldIn(body).invalid("is the placeholder that replies show; send the value itself");
        });
        kind(type).read(key.namespace(), body);
        byte[] encrypted = cipher.encrypt(Json.MAPPER.writeValueAsBytes(settings), context(key));
        return new CheckDefinition(
                key.namespace(),
                rule,
                cipher.digest(Json.canonical(List.of(type, settings))),
                Base64.getEncoder().encodeToString(encrypted));
    }

    /** May block. */
    Check toCheck(CheckDefinition definition) {
        return kind(definition.rule().type()).read(definition.namespace(), Field.of(settings(definition)));
    }

    ObjectNode view(CheckDefinition definition, boolean withSettings) {
        CheckRule rule = definition.rule();
        ObjectNode view = Json.MAPPER
                .createObjectNode()
                .put("namespace", definition.namespace())
                .put("name", rule.name())
                .put("type", rule.type().toString())
                .put("required", rule.required());
        return withSettings ? view.setAll(shownSettings(definition)) : view;
    }

    ObjectNode shownSettings(CheckDefinition definition) {
        ObjectNode shown = settings(definition);
        kind(definition.rule().type()).secretSettings().stream()
                .filter(shown::hasNonNull)
                .forEach(name -> hide(shown, name));
        return shown;
    }

    private static void hide(ObjectNode view, String name) {
        if (view.get(name) instanceof ObjectNode map) {
            List.copyOf(map.propertyNames()).forEach(key -> map.put(key, HiddenSecrets.PLACEHOLDER));
        } else {
            view.put(name, HiddenSecrets.PLACEHOLDER);
        }
    }

    ObjectNode settings(CheckDefinition definition) {
        byte[] encrypted = Base64.getDecoder().decode(definition.settings());
        return (ObjectNode) Json.MAPPER.readTree(cipher.decrypt(encrypted, context(definition.key())));
    }

    private CheckKind kind(CheckType type) {
        return requireNonNull(kinds.get(type), () -> "no kind of check has the type " + type);
    }

    private static String context(CheckDefinition.Key key) {
        return "check " + key.namespace() + "/" + key.name();
    }
}
