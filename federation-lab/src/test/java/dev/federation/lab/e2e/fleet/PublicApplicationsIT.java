package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Other projects' applications, from install to deletion. Like {@link PublicManifestsIT}, it needs their files. */
@EnabledIf("chartsAreThere")
class PublicApplicationsIT extends OnTwoClusters {
    private static final Pattern IMAGE = Pattern.compile("(?m)^ +image: \"?[^\\s\"@]+");
    private static final String NEXT = "-next";

    /** A rendered chart names its namespace, so the test's own will not do. */
    private String name;

    static boolean chartsAreThere() {
        return Files.isDirectory(PublicManifestsIT.DATA.resolve("charts"));
    }

    @ParameterizedTest
    @CsvSource({
        "guestbook, manifests/kubernetes-examples/web_guestbook_all-in-one_guestbook-all-in-one.yaml, Together, 6, 0",
        "boutique, manifests/microservices-demo/kubernetes-manifests.yaml, Together, 12, 0",
        "podinfo, charts/podinfo.yaml, Together, 1, 0",
        "redis, charts/redis.yaml, Together, 4, 4",
        "postgresql, charts/postgresql.yaml, Together, 1, 1",
        "postgresql, charts/postgresql.yaml, Duplicated, 1, 1"
    })
    void anApplicationIsInstalledUpdatedRolledBackAndDeletedAndKeepsItsVolumes(
            String application, String file, String spread, int pods, int claims) throws IOException {
        name = application;
        String token = fleet.admin().issueToken("{\"role\": \"submitter\", \"namespaces\": [\"%s\"]}".formatted(name));
        api = new Api(api.server(), token);
        int copies = spread.equals("Together") ? 1 : 2;
        String manifest = Files.readString(PublicManifestsIT.DATA.resolve(file))
                + (copies == 1 ? "" : "\n" + placement("replicas: " + spread));

        List<String> clusters = clustersOf(rollOut(name, manifest));
        List<String> images = images();
        Map<String, String> volumes = volumes();
        assertThat(clusters).hasSize(copies);
        assertThat(images).hasSize(copies * pods);
        assertThat(volumes).hasSize(copies * claims);

        JsonNode updated = rollOut(name, IMAGE.matcher(manifest).replaceAll("$0" + NEXT));
        assertThat(clustersOf(updated)).hasSameElementsAs(clusters);
        assertThat(images())
                .containsExactlyInAnyOrderElementsOf(
                        images.stream().map(image -> image + NEXT).toList());
        assertThat(volumes()).isEqualTo(volumes);

        api.post(path(name) + "/rollback", "").expect(200);
        assertThat(clustersOf(awaitDone(name))).hasSameElementsAs(clusters);
        assertThat(images()).containsExactlyInAnyOrderElementsOf(images);
        assertThat(volumes()).isEqualTo(volumes);

        delete(name);
        assertThat(leftOver(east)).isEmpty();
        assertThat(leftOver(west)).isEmpty();
        assertThat(volumes()).isEqualTo(volumes);

        if (claims > 0) {
            assertThat(clustersOf(rollOut(name, manifest))).hasSameElementsAs(clusters);
            assertThat(images()).containsExactlyInAnyOrderElementsOf(images);
            assertThat(volumes()).isEqualTo(volumes);
        }
    }

    @Override
    public String path(String workload) {
        return "/namespaces/" + name + "/workloads/" + workload;
    }

    /** Each ready pod's, after its cluster's name. */
    private List<String> images() {
        return Stream.of(east, west)
                .flatMap(plane -> plane.pods(name).stream()
                        .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                        .map(pod -> plane.name() + " " + imageOf(pod)))
                .toList();
    }

    /** The volume of each PVC that is not being deleted. A PVC that is made anew gets another. */
    private Map<String, String> volumes() {
        return Stream.of(east, west)
                .flatMap(plane -> plane.client().persistentVolumeClaims().inNamespace(name).list().getItems().stream()
                        .filter(claim -> !claim.isMarkedForDeletion())
                        .map(claim -> Map.entry(
                                plane.name() + " " + claim.getMetadata().getName(),
                                claim.getSpec().getVolumeName())))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The objects of the applications' kinds, but for those that Kubernetes puts in every namespace. */
    private List<String> leftOver(KubeControlPlane plane) {
        return Stream.of(
                        "v1 Pod",
                        "v1 Service",
                        "v1 ServiceAccount",
                        "v1 ConfigMap",
                        "v1 Secret",
                        "apps/v1 Deployment",
                        "apps/v1 StatefulSet",
                        "policy/v1 PodDisruptionBudget",
                        "networking.k8s.io/v1 NetworkPolicy")
                .map(type -> type.split(" "))
                .flatMap(
                        type -> plane
                                .client()
                                .genericKubernetesResources(type[0], type[1])
                                .inNamespace(name)
                                .list()
                                .getItems()
                                .stream())
                .map(object -> object.getMetadata().getName())
                .filter(object -> !object.equals("default") && !object.equals("kube-root-ca.crt"))
                .toList();
    }
}
