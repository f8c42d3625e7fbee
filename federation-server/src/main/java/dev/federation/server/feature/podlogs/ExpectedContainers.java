package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The containers that a workload's manifest names. A webhook may add more, and a Job may retry in new pods. */
record ExpectedContainers(List<PodContainers> runnables) {
    /** The containers of one runnable. */
    record PodContainers(List<String> containers, boolean severalPods) {}

    static ExpectedContainers of(List<BundleObject> objects) {
        List<PodContainers> roles = new ArrayList<>();
        for (BundleObject object : objects) {
            RunnableKind.of(object.ref()).ifPresent(kind -> roles.add(containersOf(kind, object.document())));
        }
        return new ExpectedContainers(roles);
    }

    List<String> containers() {
        return runnables.stream()
                .flatMap(role -> role.containers().stream())
                .distinct()
                .toList();
    }

    boolean hasSeveral(LogFilter filter) {
        int all = 0;
        for (PodContainers role : runnables) {
            int selected = filter.container() == null
                    ? role.containers().size()
                    : role.containers().contains(filter.container()) ? 1 : 0;
            all = filter.pod() == null ? all + selected * (role.severalPods() ? 2 : 1) : Math.max(all, selected);
        }
        return all > 1;
    }

    private static PodContainers containersOf(RunnableKind kind, ObjectNode document) {
        JsonNode pod = document.at(kind.templatePointer() + "/spec");
        return new PodContainers(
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
