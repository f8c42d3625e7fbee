package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The fields that affect scheduling, grouped by the part of an object that has them. This is not a full schema. */
final class SchedulingFields {
    /**
     * Each row has a part's id, its name in messages, and its fields. {@code field>part} means that the field holds
     * that part, or a list of them. {@code ~field} does not affect scheduling, but is searched because a wrong indent
     * often moves other fields into it.
     */
    private static final String TABLE = """
            Pod | a Pod | metadata>metadata spec>pod
            Deployment.apps | a Deployment | metadata>metadata spec>replicated
            ReplicaSet.apps | a ReplicaSet | metadata>metadata spec>replicated
            StatefulSet.apps | a StatefulSet | metadata>metadata spec>stateful
            DaemonSet.apps | a DaemonSet | metadata>metadata spec>daemons
            Job.batch | a Job | metadata>metadata spec>job
            CronJob.batch | a CronJob | metadata>metadata spec>cron
            PersistentVolumeClaim | a claim | metadata>metadata spec>claim
            Service | a Service | metadata>metadata spec>service
            metadata | metadata | labels namespace
            replicated | the spec of a Deployment | replicas selector>selector template>Pod ~strategy
            stateful | the spec of a StatefulSet | replicas selector>selector template>Pod ~updateStrategy \
            volumeClaimTemplates>PersistentVolumeClaim
            daemons | the spec of a DaemonSet | selector>selector template>Pod ~updateStrategy
            job | the spec of a Job | parallelism completions selector>selector template>Pod
            cron | the spec of a CronJob | jobTemplate>Job.batch
            service | the spec of a Service | selector
            pod | the pod's spec | containers>container initContainers>container resources>resources overhead \
            nodeName nodeSelector affinity>affinity tolerations>toleration topologySpreadConstraints>spread \
            volumes>volume hostNetwork runtimeClassName priorityClassName schedulerName schedulingGates \
            resourceClaims restartPolicy activeDeadlineSeconds ~securityContext ~imagePullSecrets
            container | a container | resources>resources ports>port restartPolicy ~env ~envFrom ~volumeMounts \
            ~securityContext ~livenessProbe ~readinessProbe ~startupProbe ~lifecycle
            resources | resources | requests limits
            port | a container's port | containerPort hostPort protocol
            toleration | a toleration | key operator value effect
            affinity | affinity | nodeAffinity>nodeAffinity podAffinity>podAffinity podAntiAffinity>podAffinity
            nodeAffinity | nodeAffinity | requiredDuringSchedulingIgnoredDuringExecution>nodeTerms \
            preferredDuringSchedulingIgnoredDuringExecution>nodePreference
            nodeTerms | a required node affinity | nodeSelectorTerms>nodeTerm
            nodePreference | a preferred node affinity | weight preference>nodeTerm
            nodeTerm | a node selector term | matchExpressions>requirement matchFields>requirement
            podAffinity | podAffinity or podAntiAffinity | requiredDuringSchedulingIgnoredDuringExecution>podTerm \
            preferredDuringSchedulingIgnoredDuringExecution>podPreference
            podPreference | a preferred pod affinity | weight podAffinityTerm>podTerm
            podTerm | a pod affinity term | labelSelector>selector namespaceSelector>selector namespaces \
            topologyKey matchLabelKeys mismatchLabelKeys
            spread | a spread constraint | labelSelector>selector topologyKey maxSkew minDomains whenUnsatisfiable \
            matchLabelKeys nodeAffinityPolicy nodeTaintsPolicy
            selector | a label selector | matchLabels matchExpressions>requirement
            requirement | an expression | key operator values
            volume | a volume | persistentVolumeClaim>claimSource ephemeral>ephemeral
            claimSource | persistentVolumeClaim | claimName
            ephemeral | an ephemeral volume | volumeClaimTemplate>PersistentVolumeClaim
            claim | the spec of a claim | resources>resources accessModes storageClassName volumeMode volumeName \
            selector>selector
            """;

    /** Names so common that a newer Kubernetes could give them to any part. */
    private static final Set<String> COMMON =
            Set.of(("metadata spec template selector namespace namespaces key operator value values effect weight "
                            + "preference ports protocol overhead restartPolicy activeDeadlineSeconds ephemeral")
                    .split(" ", -1));

    private static final Part PLAIN = new Part("", "", List.of(), Map.of());
    private static final Map<String, Part> PARTS = new LinkedHashMap<>();

    private static final Map<String, List<String>> PARTS_BY_FIELD = new HashMap<>();

    static {
        TABLE.lines().map(SchedulingFields::parse).forEach(part -> PARTS.put(part.id(), part));
        PARTS.values()
                .forEach(part -> part.fields().stream()
                        .filter(field -> !COMMON.contains(field))
                        .forEach(field -> PARTS_BY_FIELD
                                .computeIfAbsent(field.toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
                                .add(part.title())));
    }

    /** One row of the table. {@code children} maps a field to the id of the part that the field holds. */
    record Part(String id, String title, List<String> fields, Map<String, String> children) {
        Optional<Part> child(String field) {
            return Optional.ofNullable(children.get(field)).map(child -> PARTS.getOrDefault(child, PLAIN));
        }
    }

    private SchedulingFields() {}

    static Optional<Part> of(ObjectRef ref) {
        return Optional.ofNullable(PARTS.get(ref.groupKind()));
    }

    /**
     * The titles of the parts that have this field, whose name is given in lower case. Empty for a {@link #COMMON}
     * name.
     */
    static List<String> partsWithField(String field) {
        return PARTS_BY_FIELD.getOrDefault(field, List.of());
    }

    private static Part parse(String row) {
        String[] columns = row.split(" \\| ", -1);
        List<String> fields = new ArrayList<>();
        Map<String, String> children = new HashMap<>();
        for (String word : columns[2].split(" ", -1)) {
            String[] fieldAndPart = word.split(">", -1);
            if (word.startsWith("~")) {
                children.put(word.substring(1), PLAIN.id());
                continue;
            }
            fields.add(fieldAndPart[0]);
            if (fieldAndPart.length > 1) {
                children.put(fieldAndPart[0], fieldAndPart[1]);
            }
        }
        return new Part(columns[0], columns[1], List.copyOf(fields), Map.copyOf(children));
    }
}
