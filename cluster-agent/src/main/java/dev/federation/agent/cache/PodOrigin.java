package dev.federation.agent.cache;

import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Tells our pods from copies: pods that someone made from one of our pods or templates, with our marks still on them.
 */
public final class PodOrigin {
    /** The API server shortens a {@code generateName} to this before it adds its suffix. */
    private static final int LONGEST_PREFIX = 58;

    private static final Pattern SUFFIX = Pattern.compile("[a-z0-9]+");

    private PodOrigin() {}

    /** Whether the pod's annotation names a runnable, although the pod is not that runnable and was not made by it. */
    public static boolean isCopy(JsonNode pod) {
        String runnable = pod.at("/metadata/annotations").path(Marks.RUNNABLE).stringValue("");
        if (runnable.isEmpty()) {
            return false;
        }
        String name = runnable.substring(runnable.indexOf('/') + 1);
        if (runnable.equals(RunnableKind.POD.named(name).id())) {
            return !pod.at("/metadata/name").stringValue("").equals(name);
        }
        JsonNode controller = controllerOf(pod);
        if (controller.isMissingNode()) {
            return !hasGeneratedName(pod) || wasCreatedWithKubectl(pod);
        }
        String owner = controller.path("name").stringValue("");
        if (runnable.equals(RunnableKind.DEPLOYMENT.named(name).id())) {
            return !owner.startsWith(name);
        }
        // A pod cannot show whether a CronJob started its Job, so any owner is accepted for a CronJob.
        return !owner.equals(name)
                && !runnable.equals(RunnableKind.CRON_JOB.named(name).id());
    }

    /** The owner reference of the object's controller, or a missing node. */
    public static JsonNode controllerOf(JsonNode object) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(owner -> owner.path("controller").booleanValue(false))
                .findFirst()
                .orElse(Json.MAPPER.missingNode());
    }

    private static boolean hasGeneratedName(JsonNode pod) {
        String asked = pod.at("/metadata/generateName").stringValue("");
        String prefix = asked.substring(0, Math.min(asked.length(), LONGEST_PREFIX));
        String name = pod.at("/metadata/name").stringValue("");
        return !prefix.isEmpty()
                && name.startsWith(prefix)
                && SUFFIX.matcher(name.substring(prefix.length())).matches();
    }

    private static boolean wasCreatedWithKubectl(JsonNode pod) {
        return pod.at("/metadata/managedFields")
                .valueStream()
                .anyMatch(entry -> entry.path("manager").stringValue("").startsWith("kubectl")
                        && entry.at("/fieldsV1/f:spec").has("f:restartPolicy"));
    }
}
