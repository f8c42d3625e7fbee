package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.manifest.BundleObject;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The containers that a workload's manifest names. A webhook may add more, and a Job may retry in new pods. */
record Cast(List<Role> roles) {
    /** The containers of one runnable. */
    record Role(List<String> containers, boolean severalPods) {}

    static Cast of(List<BundleObject> objects) {
        List<Role> roles = new ArrayList<>();
        for (BundleObject object : objects) {
            RunnableKind.of(object.ref()).ifPresent(kind -> roles.add(role(kind, object.document())));
        }
        return new Cast(roles);
    }

    List<String> containers() {
        return roles.stream()
                .flatMap(role -> role.containers().stream())
                .distinct()
                .toList();
    }

    boolean hasSeveral(Selection selection) {
        int all = 0;
        for (Role role : roles) {
            int selected = selection.container() == null
                    ? role.containers().size()
                    : role.containers().contains(selection.container()) ? 1 : 0;
            all = selection.pod() == null ? all + selected * (role.severalPods() ? 2 : 1) : Math.max(all, selected);
        }
        return all > 1;
    }

    private static Role role(RunnableKind kind, ObjectNode document) {
        JsonNode pod = document.at(kind.templatePointer() + "/spec");
        return new Role(
                Stream.of("initContainers", "containers")
                        .flatMap(field -> pod.path(field).valueStream())
                        .map(container -> container.path("name").stringValue(""))
                        .toList(),
                !kind.holdsRoom()
                        || Stream.of("replicas", "parallelism", "completions")
                                .anyMatch(field ->
                                        document.path("spec").path(field).intValue(1) > 1));
    }
}
