package dev.federation.api.model.projection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.parse.ManifestException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Each row is what a real API server does with such a pod. */
class InvalidPodsTest {
    private static final String SPREAD = "topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule";
    private static final String MERGED =
            "matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}";

    private static String pod(String container, String spec) {
        return "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web}}, spec: {containers: "
                + "[{name: c, image: i, %s}], %s}}".formatted(container, spec);
    }

    private static String resources(String ofContainer, String ofPod) {
        return pod("resources: {" + ofContainer + "}", "resources: {" + ofPod + "}");
    }

    private static String ports(String ports, String spec) {
        return pod("ports: [" + ports + "]", spec);
    }

    private static String spread(String constraints) {
        return pod("", "topologySpreadConstraints: [" + constraints + "]");
    }

    private static String preferring(String term) {
        return pod(
                "",
                "affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
                        + "[{weight: 1, podAffinityTerm: {topologyKey: zone, " + term + "}}]}}");
    }

    private static void read(String pod) {
        BundleReader.read(pod.getBytes(StandardCharsets.UTF_8), "ci", PlacementOverrides.NONE);
    }

    static Stream<Arguments> invalid() {
        String port = "{containerPort: 80, hostPort: 80}";
        return Stream.of(
                Arguments.of(resources("requests: {a.io/gpu: 1}", ""), "needs a limit of the same amount"),
                Arguments.of(resources("requests: {a.io/gpu: 1}, limits: {a.io/gpu: 2}", ""), "the same amount"),
                Arguments.of(resources("limits: {cpu: 1, hugepages-2Mi: 3Mi}", ""), "whole number of pages"),
                Arguments.of(resources("limits: {cpu: 1, hugepages-big: 2Mi}", ""), "whole number of pages"),
                Arguments.of(resources("requests: {cpu: 2}", "requests: {cpu: 1}"), "the containers request 2"),
                Arguments.of(resources("requests: {cpu: 2}", "limits: {cpu: 1}"), "the containers request 2"),
                Arguments.of(resources("requests: {cpu: 1}, limits: {cpu: 3}", "limits: {cpu: 2}"), "limit is 3"),
                Arguments.of(ports(port + ", " + port, ""), "host port 80 twice"),
                Arguments.of(ports("{containerPort: 80, hostPort: 81}", "hostNetwork: true"), "equal containerPort"),
                Arguments.of(spread("{" + SPREAD + "}, {" + SPREAD + "}"), "an earlier constraint"),
                Arguments.of(spread("{" + SPREAD + ", matchLabelKeys: [app]}"), "needs a labelSelector"),
                Arguments.of(spread("{" + SPREAD + ", " + MERGED + "}"), "in the labelSelector too"),
                Arguments.of(
                        spread("{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}"),
                        "needs whenUnsatisfiable"),
                Arguments.of(preferring("mismatchLabelKeys: [app]"), "needs a labelSelector"),
                Arguments.of(
                        preferring("labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [app]"),
                        "in mismatchLabelKeys too"));
    }

    static Stream<String> valid() {
        return Stream.of(
                resources("requests: {cpu: 1}, limits: {cpu: 2}", "requests: {cpu: 1}, limits: {cpu: 2}"),
                ports("{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, hostIP: 0.0.0.0}", ""),
                preferring("matchLabelKeys: [absent], labelSelector: {matchLabels: {absent: a}}"),
                preferring("mismatchLabelKeys: [app], labelSelector: {matchLabels: {app: web}}"));
    }

    @ParameterizedTest
    @MethodSource("invalid")
    void aPodThatNoApiServerAcceptsIsRefusedWithTheCause(String pod, String cause) {
        assertThatThrownBy(() -> read(pod))
                .isInstanceOf(ManifestException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @MethodSource("valid")
    void aPodThatOnlyLooksInvalidIsRead(String pod) {
        assertThatNoException().isThrownBy(() -> read(pod));
    }

    @Test
    void aStoredPodHasItsMatchLabelKeysInItsSelectorAlready() {
        JsonNode stored = Json.MAPPER.readTree("""
                {"metadata": {"uid": "1", "labels": {"app": "web"}},
                 "spec": {"containers": [{}], "topologySpreadConstraints": [
                   {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
                    "matchLabelKeys": ["app"],
                    "labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}}]}}
                """);

        assertThat(PodTemplates.read(Field.of(stored), "ci").peers().spread()).hasSize(1);
    }
}
