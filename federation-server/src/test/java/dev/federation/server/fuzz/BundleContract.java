package dev.federation.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.support.RandomFacts;
import dev.federation.server.support.Yaml;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The objects of an accepted manifest, written as JSON, are accepted again and mean the same pods. */
final class BundleContract implements Contract {
    private static final String BLOCKS = """
            apiVersion: v1
            kind: List
            items:
            - apiVersion: v1
              kind: Secret
              metadata: &meta
                name: db # a comment
                labels: {app: "db", tier: !!str 1}
              stringData:
                key: |
                  text
            - apiVersion: apps/v1
              kind: StatefulSet
              metadata:
                <<: *meta
              spec:
                replicas: 0x2
                selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
                volumeClaimTemplates:
                - metadata: {name: data}
                  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1.5Gi}}}
                template:
                  metadata: *meta
                  spec:
                    containers:
                    - {name: db, image: db, resources: {limits: {cpu: 1.0e+0, memory: 1_000}}}
            """;

    @Override
    public List<String> examples() {
        RandomFacts random = new RandomFacts(new Random(1));
        String json = written(read(Yaml.pod("p", 1).getBytes(StandardCharsets.UTF_8)));
        String placed = Yaml.bundle(
                Yaml.job("j", 2, 1), Yaml.placement("candidates: 2, checks: [ok], permit: {timeout: 1h}, priority: 3"));
        String patched = Yaml.bundle(Yaml.deployment("d", 2, 1), Yaml.placement("""
                replicas: Duplicated, overrides: [{clusterSelector: {matchLabels: {a: b}}, target: {kind: Deployment},
                  patch: [{op: replace, path: /spec/replicas, value: 3}, {op: copy, from: /spec, path: /a~1b}]}]"""));
        return Stream.concat(
                        Stream.of(BLOCKS, json, placed, patched, Yaml.cronJob("c", 1), Yaml.deployment("d", 2, 1)),
                        Stream.generate(() -> random.job("j")).limit(8))
                .toList();
    }

    @Override
    public boolean accepts(byte[] input) {
        Bundle bundle;
        try {
            bundle = read(input);
        } catch (ManifestException refused) {
            assertThat(refused).message().isNotBlank();
            return false;
        }
        Bundle again = read(written(bundle).getBytes(StandardCharsets.UTF_8));
        assertThat(again.podSets()).isEqualTo(bundle.podSets());
        assertThat(Json.MAPPER.readTree("[" + written(again).replace('\n', ',') + "]"))
                .isEqualTo(Json.MAPPER.readTree("[" + written(bundle).replace('\n', ',') + "]"));
        assertThat(again.unchecked()).isEqualTo(bundle.unchecked());
        assertThat(again.keptAfterFinish()).isEqualTo(bundle.keptAfterFinish());
        assertThat(Json.MAPPER.readValue(Json.canonical(bundle.placement()), Placement.class))
                .isEqualTo(bundle.placement());
        return true;
    }

    private static Bundle read(byte[] manifest) {
        return BundleReader.read(manifest, "ci", PlacementOverrides.NONE);
    }

    private static String written(Bundle bundle) {
        return bundle.objects().stream()
                .map(object -> Json.MAPPER.writeValueAsString(object.document()))
                .collect(Collectors.joining("\n"));
    }
}
