package dev.federation.server.feature.namespace;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.model.projection.ResourceFields;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.SelectorView;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT /namespaces/{namespace}}. A null component was omitted, and keeps its present value. */
record NamespaceTermsChange(
        @Nullable Resources quota,
        @Nullable Integer weight,
        @Nullable LabelSelector clusterSelector) implements UnaryOperator<NamespaceTerms> {
    /** A client may read a namespace, edit it and send it back, so the fields that the server fills in are ignored. */
    private static final Set<String> SHOWN = Arrays.stream(NamespaceView.class.getRecordComponents())
            .map(RecordComponent::getName)
            .collect(Collectors.toSet());

    /** ResourceQuota names for things that no pod requests. Some of them look like a device's name. */
    private static final Pattern NOT_REQUESTED =
            Pattern.compile("limits\\..*|count/.*|.*\\.(storageclass\\.storage|deviceclass\\.resource)\\.k8s\\.io/.*");

    static NamespaceTermsChange read(String namespace, Field body) {
        body.entries().forEach((key, field) -> {
            if (!SHOWN.contains(key)) {
                throw field.invalid("unknown field; the known ones are quota, weight and clusterSelector");
            }
        });
        if (!body.get("name").text(namespace).equals(namespace)) {
            throw body.get("name").invalid("differs from the name in the path, " + namespace);
        }
        Field weight = body.get("weight");
        if (weight.integer(1) < 1) {
            throw weight.invalid("must be 1 or more");
        }
        return new NamespaceTermsChange(
                body.get("quota").present() ? quota(body.get("quota")) : null,
                weight.present() ? weight.integer(1) : null,
                body.get("clusterSelector").present() ? selector(body.get("clusterSelector")) : null);
    }

    /** Reads a selector that is written as in a Placement, or as text in the syntax of {@code kubectl -l}. */
    private static LabelSelector selector(Field selector) {
        if (!selector.node().isString()) {
            requireValues(selector);
            return Selectors.read(selector);
        }
        // Convert the text to the form that replies show, and validate that. A namespace that was read can then always
        // be sent back.
        return Selectors.read(Field.of(Json.MAPPER.valueToTree(SelectorView.of(selector.parsed(Selectors::parse)))));
    }

    /** Refuses a key without a value. An unset variable in a template leaves one, and that must not lift a limit. */
    static void requireValues(Field object) {
        object.entries().values().stream()
                .filter(field -> !field.present())
                .findFirst()
                .ifPresent(blank -> {
                    throw blank.invalid("has no value; leave it out for no limit");
                });
    }

    private static Resources quota(Field quota) {
        requireValues(quota);
        Map<String, Long> amounts = new HashMap<>();
        quota.entries().forEach((name, quantity) -> {
            String resource = name.replaceFirst("^requests\\.", "");
            if (NOT_REQUESTED.matcher(resource).matches()) {
                throw quantity.invalid("a quota counts only what pods request, such as cpu, memory or nvidia.com/gpu");
            }

            if (amounts.put(resource, ResourceFields.room(resource, quantity)) != null) {
                throw quantity.invalid("names " + resource + " a second time");
            }
        });
        return new Resources(amounts);
    }

    @Override
    public NamespaceTerms apply(NamespaceTerms old) {
        return new NamespaceTerms(
                old.namespace(),
                requireNonNullElse(quota, old.quota()),
                requireNonNullElse(weight, old.weight()),
                requireNonNullElse(clusterSelector, old.clusterSelector()));
    }
}
