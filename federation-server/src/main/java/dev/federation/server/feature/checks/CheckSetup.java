package dev.federation.server.feature.checks;

import static java.util.Objects.requireNonNull;

import dev.federation.api.json.Field;
import dev.federation.api.manifest.HiddenSecrets;
import dev.federation.api.rest.SetupKind;
import dev.federation.server.core.engine.CheckCommands;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.feature.setup.SetupObject;
import dev.federation.server.feature.setup.SetupSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Exports and applies definitions as Check manifests. An export hides secrets, and a secret that is applied while
 * hidden keeps its stored value.
 */
@Component
final class CheckSetup implements SetupSource {
    private final CheckStore store;
    private final CheckDefinitionCodec codec;

    CheckSetup(CheckStore store, CheckDefinitionCodec codec) {
        this.store = store;
        this.codec = codec;
    }

    @Override
    public SetupKind kind() {
        return SetupKind.CHECK;
    }

    @Override
    public List<SetupObject> export() {
        return store.all().stream()
                .map(definition -> object(definition, codec.shownSettings(definition)))
                .toList();
    }

    @Override
    public Planner planner() {
        Map<CheckDefinition.Key, CheckDefinition> stored = new HashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        for (CheckDefinition definition : store.all()) {
            stored.put(definition.key(), definition);
            counts.merge(definition.namespace(), 1, Integer::sum);
        }
        return (document, root) -> {
            CheckDefinition.Key key = new CheckDefinition.Key(requireNonNull(document.namespace()), document.name());
            if (!stored.containsKey(key)
                    && counts.merge(key.namespace(), 1, Integer::sum) > CheckCommands.MAX_PER_NAMESPACE) {
                throw root.invalid("a namespace may have at most " + CheckCommands.MAX_PER_NAMESPACE + " checks");
            }
            return plan(key, root.get("spec"), stored.get(key));
        };
    }

    private Step plan(CheckDefinition.Key key, Field spec, @Nullable CheckDefinition stored) {
        JsonNode oldSettings = stored == null ? MissingNode.getInstance() : codec.settings(stored);
        for (HiddenSecrets.Place place : HiddenSecrets.in(spec.node())) {
            String value = place.valueIn(oldSettings)
                    .orElseThrow(() -> place.fieldIn(spec)
                            .invalid("is hidden, and the server has no value to keep; write it here, or for fedctl"
                                    + " set " + place.variable(key.namespace(), key.name())));
            place.fill(spec.node(), value);
        }
        CheckDefinition sent = codec.read(key, spec);
        return new Step(
                stored == null ? null : object(stored, codec.settings(stored)),
                object(sent, codec.settings(sent)),
                plane -> plane.checks().define(sent));
    }

    private static SetupObject object(CheckDefinition definition, ObjectNode settings) {
        CheckRule rule = definition.rule();
        settings.removeNulls().put("type", rule.type().toString()).put("required", rule.required());
        return new SetupObject(SetupKind.CHECK, definition.namespace(), rule.name(), settings);
    }
}
