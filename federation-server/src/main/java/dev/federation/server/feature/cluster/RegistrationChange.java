package dev.federation.server.feature.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Taint;
import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import dev.federation.api.model.projection.Taints;
import dev.federation.api.rest.ClusterView;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT /clusters/{name}}. A null component was omitted, and keeps its present value. */
record RegistrationChange(
        @Nullable Map<String, String> labels,
        @Nullable List<Taint> taints,
        @Nullable Boolean cordoned,
        @Nullable Integer weight,
        @Nullable List<NodePool> scalableNodes)
        implements UnaryOperator<Registration> {
    /** A client may read a cluster, edit it and send it back, so the fields that the server fills in are ignored. */
    private static final Set<String> SHOWN = Arrays.stream(ClusterView.class.getRecordComponents())
            .map(RecordComponent::getName)
            .collect(Collectors.toSet());

    static RegistrationChange read(String name, Field body) {
        body.entries().forEach((key, field) -> {
            if (!SHOWN.contains(key)) {
                throw field.invalid(
                        "unknown field; the known ones are labels, taints, cordoned, weight and scalableNodes");
            }
        });
        if (!body.get("name").text(name).equals(name)) {
            throw body.get("name").invalid("differs from the name in the path, " + name);
        }
        return of(name, body.get("labels"), body);
    }

    /** Takes the labels apart from the other fields, since a manifest may have them in its metadata. */
    static RegistrationChange of(String name, Field labels, Field body) {
        return new RegistrationChange(
                labels.present() ? labels(name, labels) : null,
                body.get("taints").present() ? Taints.read(body.get("taints")) : null,
                body.get("cordoned").present() ? body.get("cordoned").bool(false) : null,
                body.get("weight").present() ? weight(body.get("weight")) : null,
                body.get("scalableNodes").present() ? NodePoolReader.read(body.get("scalableNodes")) : null);
    }

    private static Map<String, String> labels(String name, Field field) {
        Map<String, String> labels = Selectors.readLabels(field);
        if (!labels.getOrDefault(Registration.NAME_LABEL, name).equals(name)) {
            throw field.get(Registration.NAME_LABEL).invalid("is always the cluster's name");
        }
        return labels;
    }

    private static int weight(Field field) {
        int weight = field.integer(1);
        if (weight < 0) {
            throw field.invalid("must not be negative");
        }
        return weight;
    }

    @Override
    public Registration apply(Registration old) {
        return new Registration(
                old.name(),
                requireNonNullElse(labels, old.labels()),
                requireNonNullElse(taints, old.taints()),
                requireNonNullElse(cordoned, old.cordoned()),
                requireNonNullElse(weight, old.weight()),
                requireNonNullElse(scalableNodes, old.scalableNodes()));
    }
}
