package dev.federation.server.feature.cluster;

import dev.federation.api.json.Field;
import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.NodePoolView;
import dev.federation.api.rest.SetupKind;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.feature.setup.SetupObject;
import dev.federation.server.feature.setup.SetupSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Exports and applies registrations as Cluster manifests. */
@Component
final class ClusterSetup implements SetupSource {
    private final ClusterRepository repository;

    ClusterSetup(ClusterRepository repository) {
        this.repository = repository;
    }

    @Override
    public SetupKind kind() {
        return SetupKind.CLUSTER;
    }

    @Override
    public List<SetupObject> export() {
        return stored().values().stream().map(ClusterSetup::object).toList();
    }

    @Override
    public Planner planner() {
        Map<String, Registration> stored = stored();
        return (document, root) -> plan(document, root, stored.get(document.name()));
    }

    private Map<String, Registration> stored() {
        return repository.findAll().stream()
                .map(StoredCluster::registration)
                .collect(Collectors.toMap(Registration::name, registration -> registration));
    }

    private static Step plan(SetupDocument document, Field root, @Nullable Registration stored) {
        String name = document.name();
        Field spec = root.get("spec").only("labels", "taints", "cordoned", "weight", "scalableNodes");
        Field labels = root.get("metadata").get("labels");
        if (labels.present() && spec.get("labels").present()) {
            throw spec.get("labels").invalid("the labels are in metadata.labels already");
        }
        RegistrationChange change = RegistrationChange.of(name, labels.present() ? labels : spec.get("labels"), spec);
        Registration plain = Registration.plain(name);
        // Omitted fields go back to their defaults. A cordon stays, since only an operator should lift it.
        UnaryOperator<Registration> replace = old -> change.apply(old.cordoned() ? plain.underCordon() : plain);
        return new Step(
                stored == null ? null : object(stored),
                object(replace.apply(stored == null ? plain : stored)),
                plane -> plane.registry().register(name, replace));
    }

    private static SetupObject object(Registration registration) {
        Map<String, String> labels = new HashMap<>(registration.labels());
        labels.remove(Registration.NAME_LABEL);
        Map<String, Object> fields = new HashMap<>();
        fields.put("labels", labels);
        fields.put("taints", registration.taints());
        fields.put(
                "scalableNodes",
                registration.scalableNodes().stream().map(ClusterSetup::view).toList());
        fields.put("weight", registration.weight());
        if (registration.cordoned()) {
            fields.put("cordoned", true);
        }
        return SetupObject.withoutEmptyFields(SetupKind.CLUSTER, registration.name(), fields);
    }

    private static NodePoolView view(NodePool pool) {
        return new NodePoolView(
                pool.name(),
                pool.labels(),
                pool.taints(),
                Quantities.format(pool.allocatable().amounts()),
                pool.count(),
                Durations.format(pool.readyWithin()));
    }
}
