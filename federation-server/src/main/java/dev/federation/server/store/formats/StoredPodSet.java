package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.Scaling;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The pods that one object makes from one template.
 *
 * @param object the name of that object
 * @param namespace that object's; null for the workload's own
 * @param name null for an object's only pod set
 */
record StoredPodSet(
        StoredKind kind,
        String object,
        @Nullable String namespace,
        @Nullable String name,
        StoredPodTemplate template,
        int replicas,
        boolean finishes,
        @Nullable StoredScaling scaling) {

    static StoredPodSet of(PodSet pods) {
        return new StoredPodSet(
                StoredKind.of(pods.kind()),
                pods.objectName(),
                pods.otherNamespace(),
                pods.coversObject() ? null : pods.name(),
                StoredPodTemplate.of(pods.template()),
                pods.replicas(),
                pods.finishes(),
                mapNullable(pods.scaling(), StoredScaling::of));
    }

    PodSet toDomain() {
        return new PodSet(
                kind.toDomain(),
                object,
                namespace,
                name == null ? "" : name,
                template.toDomain(),
                replicas,
                finishes,
                mapNullable(scaling, StoredScaling::toDomain));
    }

    record StoredScaling(
            Map<String, Integer> autoscalers,
            String maxSurge,
            int runs,
            boolean overlappingRuns,
            boolean partitioned,
            boolean kept) {

        static StoredScaling of(Scaling scaling) {
            return new StoredScaling(
                    scaling.autoscalers(),
                    scaling.maxSurge(),
                    scaling.runs(),
                    scaling.overlappingRuns(),
                    scaling.partitioned(),
                    scaling.kept());
        }

        Scaling toDomain() {
            return new Scaling(autoscalers, maxSurge, runs, overlappingRuns, partitioned, kept);
        }
    }

    enum StoredKind {
        POD,
        JOB,
        CRON_JOB,
        DEPLOYMENT,
        REPLICA_SET,
        STATEFUL_SET,
        DAEMON_SET;

        static StoredKind of(RunnableKind value) {
            return switch (value) {
                case POD -> POD;
                case JOB -> JOB;
                case CRON_JOB -> CRON_JOB;
                case DEPLOYMENT -> DEPLOYMENT;
                case REPLICA_SET -> REPLICA_SET;
                case STATEFUL_SET -> STATEFUL_SET;
                case DAEMON_SET -> DAEMON_SET;
            };
        }

        RunnableKind toDomain() {
            return inverse(this, RunnableKind.values(), StoredKind::of);
        }
    }
}
