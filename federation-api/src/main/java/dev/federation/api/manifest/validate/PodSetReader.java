package dev.federation.api.manifest.validate;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.PodTemplates;
import java.util.List;

/** Reads which pods a runnable will create, and how many. */
final class PodSetReader {
    private static final String ALWAYS = "Always";

    private PodSetReader() {}

    static PodSet read(RunnableKind kind, Field object, String name, String namespace) {
        Field owner =
                kind == RunnableKind.CRON_JOB ? required(object.get("spec").get("jobTemplate")) : object;
        Field spec = required(owner.get("spec"));
        Field template = kind == RunnableKind.POD ? object : required(spec.get("template"));
        MetadataValidation.labels(owner);
        MetadataValidation.labels(template);
        PodTemplate pod = PodTemplates.read(
                template,
                namespace,
                kind.named(name),
                kind == RunnableKind.STATEFUL_SET
                        ? spec.get("volumeClaimTemplates").items()
                        : List.of());
        Field podSpec = template.get("spec");
        podSpec.get("initContainers").items().forEach(PodSetReader::checkTexts);
        podSpec.get("containers").items().forEach(PodSetReader::checkTexts);
        return new PodSet(
                kind,
                name,
                pod,
                replicas(kind, spec),
                finishes(kind, podSpec.get("restartPolicy")),
                ScalingFields.read(kind, object));
    }

    /** A suspended Job counts like any other, because its pods must fit once it is resumed. */
    private static int replicas(RunnableKind kind, Field spec) {
        return switch (kind) {
            case POD -> 1;
            case DAEMON_SET -> 0;
            case DEPLOYMENT, REPLICA_SET, STATEFUL_SET -> count(spec.get("replicas"), 1);
            case JOB, CRON_JOB ->
                Math.min(count(spec.get("parallelism"), 1), count(spec.get("completions"), Integer.MAX_VALUE));
        };
    }

    private static boolean finishes(RunnableKind kind, Field restartPolicy) {
        List<String> allowed = switch (kind) {
            case POD -> List.of(ALWAYS, "OnFailure", "Never");
            case JOB, CRON_JOB -> List.of("OnFailure", "Never");
            case DEPLOYMENT, REPLICA_SET, STATEFUL_SET, DAEMON_SET -> List.of(ALWAYS);
        };
        String policy = restartPolicy.text("").isEmpty() ? ALWAYS : restartPolicy.text();
        if (!allowed.contains(policy)) {
            throw restartPolicy.invalid("must be " + String.join(" or ", allowed));
        }
        // A CronJob's pods finish, but it goes on making more.
        return kind.runsOnce() && !policy.equals(ALWAYS);
    }

    /** In these fields YAML most often turns a string into a number or a boolean, which every member would reject. */
    private static void checkTexts(Field container) {
        container.get("image").text("");
        container.get("command").items().forEach(word -> word.text(""));
        container.get("args").items().forEach(word -> word.text(""));
        container.get("env").items().forEach(variable -> variable.get("value").text(""));
    }

    private static int count(Field field, int fallback) {
        int count = field.integer(fallback);
        if (count < 0) {
            throw field.invalid("must not be negative");
        }
        return count;
    }

    private static Field required(Field field) {
        if (!field.present()) {
            throw field.invalid("is required");
        }
        return field;
    }
}
