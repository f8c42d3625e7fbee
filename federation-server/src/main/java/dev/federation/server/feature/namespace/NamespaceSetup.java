package dev.federation.server.feature.namespace;

import dev.federation.api.rest.SelectorView;
import dev.federation.api.rest.SetupKind;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.feature.setup.SetupObject;
import dev.federation.server.feature.setup.SetupSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/**
 * Exports and applies namespaces' terms as Namespace manifests. A namespace that only has workloads is not exported.
 */
@Component
final class NamespaceSetup implements SetupSource {
    private final NamespaceStore store;

    NamespaceSetup(NamespaceStore store) {
        this.store = store;
    }

    @Override
    public SetupKind kind() {
        return SetupKind.NAMESPACE;
    }

    @Override
    public List<SetupObject> export() {
        return store.all().stream().map(NamespaceSetup::object).toList();
    }

    @Override
    public Planner planner() {
        Map<String, SetupObject> stored =
                export().stream().collect(Collectors.toMap(SetupObject::name, object -> object));
        return (document, root) -> {
            String name = document.name();
            NamespaceTermsChange.requireValues(root.get("spec"));
            NamespaceTerms terms = NamespaceTermsChange.read(
                            name, root.get("spec").only("quota", "weight", "clusterSelector"))
                    .apply(NamespaceTerms.plain(name));
            return new Step(
                    stored.get(name), object(terms), plane -> plane.namespaces().change(name, old -> terms));
        };
    }

    private static SetupObject object(NamespaceTerms terms) {
        return SetupObject.withoutEmptyFields(
                SetupKind.NAMESPACE,
                terms.namespace(),
                Map.of(
                        "quota", Quantities.format(terms.quota().amounts()),
                        "weight", terms.weight(),
                        "clusterSelector", SelectorView.of(terms.clusterSelector())));
    }
}
