package dev.federation.api.manifest.export;

import dev.federation.api.facts.JobLabels;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.projection.ObjectRefs;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes from an exported runnable what its API server, its controller and our agent added. */
final class ExportedRunnables {

    private ExportedRunnables() {}

    /**
     * An API server rejects a new Job with a generated selector. So such a Job is an export, even if someone has
     * removed its metadata by hand.
     */
    static boolean hasGeneratedSelector(ObjectNode object) {
        return ObjectRefs.of(object).groupKind().equals("Job.batch")
                && !hasManualSelector(object)
                && JobLabels.UID.stream().anyMatch(object.at("/spec/selector/matchLabels")::has);
    }

    static void clean(ExportedObject export) {
        ObjectNode object = export.object();
        RunnableKind.of(ObjectRefs.of(object)).ifPresent(kind -> {
            JsonNode pod = object.at(kind.templatePointer());
            if (kind.runsOnce() && pod.at("/metadata/labels").has(Marks.WORKLOAD)) {
                removePlannedNodes(export, pod.path("spec"));
            }
            if (kind == RunnableKind.POD) {
                ExportedPods.clean(export);
                if (JobLabels.UID.stream().anyMatch(object.at("/metadata/labels")::has)) {
                    removeJobLabels(export, "/metadata");
                }
            } else if (kind == RunnableKind.JOB && !hasManualSelector(object)) {
                export.remove("spec", "selector");
                removeJobLabels(export, "/metadata");
                removeJobLabels(export, "/spec/template/metadata");
            }
            for (JsonNode claim : object.at("/spec/volumeClaimTemplates")) {
                export.removeFrom(claim, "status", "spec.volumeClaimTemplates[].status");
            }
            export.removeMarks(kind.templatePointer() + "/metadata");
        });
    }

    private static boolean hasManualSelector(ObjectNode job) {
        return job.at("/spec/manualSelector").equals(BooleanNode.TRUE);
    }

    private static void removeJobLabels(ExportedObject export, String metadataPointer) {
        export.removeKeys(
                metadataPointer,
                "labels",
                key -> JobLabels.UID.contains(key) || JobLabels.NAME.contains(key),
                "the Job's generated labels");
    }

    /** Removes the preferred node affinity that the agent adds for each node that the server planned. */
    private static void removePlannedNodes(ExportedObject export, JsonNode spec) {
        export.removeItems(
                spec.at("/affinity/nodeAffinity"),
                "preferredDuringSchedulingIgnoredDuringExecution",
                term -> term.path("weight").equals(IntNode.valueOf(100))
                        && ExportedPods.namesOneNode(term.path("preference")),
                "the preference for planned nodes");
        ExportedObject.dropIfEmpty(spec.path("affinity"), "nodeAffinity");
        ExportedObject.dropIfEmpty(spec, "affinity");
    }
}
