package dev.federation.server.feature.checks.kind.job;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.overrides.BundleOverrides;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.feature.checks.kind.CheckInput;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The Job in a check's definition, from which each check request gets a bundle of its own. */
record CheckJobTemplate(String namespace, ObjectNode document) {
    /** Two parts of this length and the suffix stay within the 63 characters of a Job's name. */
    private static final int LONGEST_NAME_PART = 25;

    /** The Job's name may be left out, since each run gets its own. */
    static CheckJobTemplate read(String namespace, Field field) {
        if (!field.present()) {
            throw field.invalid("is required");
        }
        if (!field.get("kind").text().equals("Job")
                || !field.get("apiVersion").text().equals("batch/v1")) {
            throw field.invalid("must be a Job of batch/v1");
        }
        field.get("metadata").entries();
        CheckJobTemplate job = new CheckJobTemplate(namespace, (ObjectNode) field.node());
        try {
            job.bundle(List.of(job.named("check")));
        } catch (ManifestException refused) {
            throw field.invalid(String.valueOf(refused.getMessage()));
        }
        return job;
    }

    /** The name of the request's Job, and of the workload that runs it. */
    static String name(CheckRequest request) {
        UUID id = request.id();
        return part(request.key().name()) + "-" + part(request.check()) + "-"
                + HexFormat.of()
                        .toHexDigits(id.getMostSignificantBits() ^ id.getLeastSignificantBits())
                        .substring(6);
    }

    Bundle bundleFor(CheckInput input) {
        CheckRequest request = input.request();
        ObjectNode job = named(name(request));
        JsonNode pod = job.at("/spec/template/spec");
        Stream.of("initContainers", "containers")
                .flatMap(list -> pod.path(list).valueStream())
                .forEach(container -> addEnvironment(input, (ObjectNode) container));

        ObjectNode placement = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", "federation.dev/v1")
                .put("kind", "Placement");

        ObjectNode spec = placement.putObject("spec");

        // The cluster has been chosen already, whatever its taints.
        spec.putArray("tolerations").addObject().put("operator", "Exists");
        Bundle read = bundle(List.of(job, placement));
        Map<String, String> labels = new TreeMap<>(read.labels());
        labels.put("federation.dev/check", request.check());
        return new Bundle(
                read.objects(),
                read.podSets(),
                read.services(),
                read.placement(),
                labels,
                read.warnings(),
                BundleOverrides.NONE);
    }

    /**
     * Adds the {@code FEDERATION_*} variables before the container's own, which can then refer to them. Dollar signs
     * are doubled, since Kubernetes would expand {@code $(X)}.
     */
    private static void addEnvironment(CheckInput input, ObjectNode container) {
        CheckRequest request = input.request();
        ArrayNode env = Json.MAPPER.createArrayNode();
        BiConsumer<String, String> add =
                (name, value) -> env.addObject().put("name", name).put("value", value.replace("$", "$$"));
        add.accept("FEDERATION_NAMESPACE", request.key().namespace());
        add.accept("FEDERATION_WORKLOAD", request.key().name());
        add.accept("FEDERATION_REVISION", String.valueOf(request.revision()));
        add.accept("FEDERATION_CLUSTER", request.cluster());
        add.accept("FEDERATION_IMAGES", String.join(" ", input.images()));
        container.path("env").valueStream().forEach(env::add);
        container.set("env", env);
    }

    private ObjectNode named(String name) {
        ObjectNode job = document.deepCopy();
        job.withObjectProperty("metadata").put("name", name).remove("generateName");
        return job;
    }

    private Bundle bundle(List<ObjectNode> documents) {
        String stream = documents.stream().map(Json.MAPPER::writeValueAsString).collect(Collectors.joining("\n"));
        return BundleReader.read(stream.getBytes(StandardCharsets.UTF_8), namespace, PlacementOverrides.NONE);
    }

    private static String part(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST_NAME_PART)).replace('.', '-');
    }
}
