package dev.federation.server.feature.setup;

import static java.util.Objects.requireNonNull;

import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.SetupChanges;
import dev.federation.api.rest.SetupChanges.SetupChange;
import dev.federation.api.rest.SetupKind;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.feature.setup.SetupSource.Planner;
import dev.federation.server.feature.setup.SetupSource.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What applying a manifest would change. Making the plan validates every document, and writes nothing. */
final class SetupPlan {
    private final List<SetupChange> changes = new ArrayList<>();
    private final List<Step> toWrite = new ArrayList<>();

    /** Blocks. */
    SetupPlan(List<SetupDocument> documents, List<SetupSource> sources) {
        Map<SetupKind, Planner> planners = new EnumMap<>(SetupKind.class);
        sources.forEach(source -> planners.put(source.kind(), source.planner()));
        for (SetupDocument document : documents) {
            Step step = document.read(
                    root -> requireNonNull(planners.get(document.kind())).plan(document, root));
            SetupObject before = step.before();
            List<String> fields = before == null ? List.of() : step.after().fieldsThatDifferFrom(before);
            changes.add(
                    new SetupChange(document.kind(), document.namespace(), document.name(), before == null, fields));
            if (before == null || !fields.isEmpty()) {
                toWrite.add(step);
            }
        }
        // Checks go first, since only they can still be declined, if their namespace has filled up meanwhile. No
        // cluster has changed by then.
        toWrite.sort(Comparator.comparing(step -> step.after().kind() != SetupKind.CHECK));
    }

    SetupChanges changes() {
        return new SetupChanges(List.copyOf(changes));
    }

    List<String> changedPaths() {
        return toWrite.stream().map(step -> step.after().path()).toList();
    }

    void write(ControlPlane plane) {
        toWrite.forEach(step -> step.write().accept(plane));
    }
}
