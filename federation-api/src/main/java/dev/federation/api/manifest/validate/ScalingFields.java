package dev.federation.api.manifest.validate;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.Scaling;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.Autoscalers;
import dev.federation.api.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the fields that let a controller run more pods than its {@code replicas}, such as {@code maxSurge}. */
final class ScalingFields {
    private static final Pattern PERCENTAGE = Pattern.compile("\\d{1,9}%");
    private static final int DEFAULT_GRACE_SECONDS = 30;
    private static final String EVERY = "@every ";

    private ScalingFields() {}

    static @Nullable Scaling read(RunnableKind kind, Field object) {
        boolean kept = BundleObject.isKept(object.node());
        if (kind == RunnableKind.POD || (kind == RunnableKind.JOB && !kept)) {
            return null;
        }
        Field spec = object.get("spec");
        String maxSurge = switch (kind) {
            case DEPLOYMENT -> maxSurge(spec.get("strategy"), Scaling.DEFAULT_MAX_SURGE);
            case DAEMON_SET -> maxSurge(spec.get("updateStrategy"), "0");
            case POD, JOB, CRON_JOB, REPLICA_SET, STATEFUL_SET -> "0";
        };
        String policy = spec.get("concurrencyPolicy").text("");
        return new Scaling(
                Map.of(),
                maxSurge,
                policy.equals("Replace") ? replacedRuns(spec) : 1,
                kind == RunnableKind.CRON_JOB && (policy.isEmpty() || policy.equals("Allow")),
                spec.node().at("/updateStrategy/rollingUpdate/partition").intValue(0) > 0,
                kept);
    }

    /** Adds to the pod set the {@code maxReplicas} of each autoscaler that scales it. */
    static PodSet withAutoscalers(PodSet pods, List<BundleObject> autoscalers) {
        Scaling scaling = pods.scaling();
        if (scaling == null) {
            return pods;
        }
        List<BundleObject> own = autoscalers.stream()
                .filter(object -> Autoscalers.scales(object.ref(), object.document(), pods.ref()))
                .toList();
        return pods.with(scaling.withAutoscalers(
                own.stream()
                        .collect(Collectors.toMap(
                                object -> object.ref().name(), object -> maxReplicas(Field.of(object.document())))),
                own.stream().anyMatch(BundleObject::isKept)));
    }

    /** Throws {@link InvalidField} unless {@code maxReplicas} is a whole number. */
    static int maxReplicas(Field autoscaler) {
        return autoscaler.get("spec").get("maxReplicas").integer(0);
    }

    private static String maxSurge(Field strategy, String byDefault) {
        if (Set.of("Recreate", "OnDelete").contains(strategy.get("type").text(""))) {
            return "0";
        }
        Field field = strategy.get("rollingUpdate").get("maxSurge");
        if (!field.present()) {
            return byDefault;
        }
        if (!field.node().isString()) {
            return Integer.toString(Math.max(0, field.integer(0)));
        }
        if (!PERCENTAGE.matcher(field.text()).matches()) {
            throw field.invalid("must be a number, or a percentage such as 25%");
        }
        return field.text();
    }

    /**
     * How many runs of a CronJob with {@code concurrencyPolicy: Replace} can have pods at once. A new run starts while
     * the pods of the replaced runs are still in their grace period.
     */
    private static int replacedRuns(Field spec) {
        long grace = spec.node()
                .at("/jobTemplate/spec/template/spec/terminationGracePeriodSeconds")
                .longValue(DEFAULT_GRACE_SECONDS);
        Field schedule = spec.get("schedule");
        long periodSeconds = schedule.text("").startsWith(EVERY)
                ? schedule.parsed(text -> Durations.parse(text.substring(EVERY.length())))
                        .toSeconds()
                : Duration.ofMinutes(1).toSeconds();
        return (int) Math.min(Math.max(0, grace) / Math.max(1, periodSeconds), Integer.MAX_VALUE - 1) + 1;
    }
}
