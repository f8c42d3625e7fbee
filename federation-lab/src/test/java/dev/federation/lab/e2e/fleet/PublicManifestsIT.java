package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other projects' manifests, unchanged. They are not in this repository, so this runs only where they are found. */
@EnabledIf("manifestsAreThere")
class PublicManifestsIT extends EndToEnd {
    static final Path DATA = Fleet.REPOSITORY
            .resolve(System.getProperty("federation.shared", "../shared"))
            .resolve("data");
    private static final Path MANIFESTS = DATA.resolve("manifests");

    static boolean manifestsAreThere() {
        return Files.isDirectory(MANIFESTS);
    }

    @ParameterizedTest
    @CsvSource({
        "kubernetes-examples/web_guestbook_all-in-one_guestbook-all-in-one.yaml, 6",
        "microservices-demo/kubernetes-manifests.yaml, 12",
        "kubernetes-website/controllers_job.yaml, 1"
    })
    void aManifestSentWithCurlHasAllOfItsPodsBound(String file, int pods) throws IOException {
        for (KubeControlPlane plane : List.of(east, west)) {
            fleet.addNodes(plane, 2, "2");
            plane.kubelet().startPods(true);
        }
        String url = api.server() + "/api/v1" + path("app");

        curl("-X", "PUT", "--data-binary", "@" + MANIFESTS.resolve(file), url);

        String cluster = clusterOf(Json.MAPPER.readTree(curl(url + "/wait?for=running")));
        awaitBound(cluster.equals("east") ? east : west, pods);
        assertThat((cluster.equals("east") ? west : east).pods(namespace)).isEmpty();
    }

    private String curl(String... arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of("curl", "-sS", "--fail-with-body", "--noproxy", "*"));
        words.addAll(List.of("-H", "Authorization: Bearer " + api.token()));
        words.addAll(List.of(arguments));
        return Command.run(0, Map.of(), words);
    }
}
