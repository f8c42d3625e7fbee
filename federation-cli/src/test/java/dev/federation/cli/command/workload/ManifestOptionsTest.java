package dev.federation.cli.command.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.cli.ScriptedServerTestBase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestOptionsTest extends ScriptedServerTestBase {
    private static final String JOB = """
            # a comment
            ---
            {apiVersion: v1, kind: ConfigMap, metadata: {name: third}}
            ---
            apiVersion: batch/v1
            kind: Job
            metadata: {name: build}
            spec:
              template:
                spec:
                  restartPolicy: Never
                  containers: [{name: main, image: busybox, resources: {requests: {memory: %s}}}]
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void writeFilesOfEveryKind() throws IOException {
        Files.writeString(
                folder.resolve("a.yaml"),
                "\uFEFFapiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: first}\r\ndata:\r\n  text: |\r\n    café",
                StandardCharsets.UTF_16LE);
        Files.writeString(
                folder.resolve("b.json"),
                "\uFEFF{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"second\"}}");
        Files.writeString(folder.resolve("b0.yaml"), "# nothing\n");
        Files.writeString(folder.resolve("notes.txt"), "not a manifest");
        Files.writeString(Files.createDirectory(folder.resolve("deeper")).resolve("broken.yaml"), "a:\n\tb: 1");
    }

    @Test
    void filesOfDifferentEncodingsAndFormatsBecomeOneBundle() throws IOException {
        Files.writeString(folder.resolve("c.yml"), JOB.formatted("1Gi"));

        Bundle bundle = BundleReader.read(sent(), "default", PlacementOverrides.NONE);

        assertThat(bundle.objects())
                .extracting(object -> object.ref().name())
                .containsExactly("first", "second", "third", "build");
        assertThat(bundle.objects().get(0).document().at("/data/text").asString())
                .isEqualTo("café\n");
    }

    @Test
    void theServersRefusalNamesTheFileAndItsOwnDocumentAndLine() throws IOException {
        Path file = Files.writeString(folder.resolve("c.yml"), JOB.formatted("1GB"));
        server.reply(422, Json.MAPPER.writeValueAsString(Map.of("detail", refusal(sent()))));

        assertThat(fedctl("apply", "-f", folder.toString())).isOne();

        assertThat(err.toString().lines())
                .containsExactly("error: " + file + ": " + refusal(Files.readAllBytes(file)) + " (HTTP 422)");
    }

    @Test
    void aFileThatCannotBeReadIsNamedBeforeAnythingIsSent() throws IOException {
        assertThat(fedctl("apply", "-R", "-f", folder.toString())).isOne();
        assertThat(fedctl(
                        "apply",
                        "-f",
                        Files.createDirectory(folder.resolve("empty")).toString()))
                .isOne();

        assertThat(err.toString())
                .contains("broken.yaml: document 1, line 2", "empty holds no .yaml")
                .hasLineCount(2);
        assertThat(server.requests).isEmpty();
    }

    private byte[] sent() {
        server.reply(201, workload("Placed", ""));
        assertThat(fedctl("apply", "-f", folder.toString())).isZero();
        return server.requests
                .get(0)
                .substring(("POST " + WORKLOADS).length() + 1)
                .getBytes(StandardCharsets.UTF_8);
    }

    private static String refusal(byte[] body) {
        return String.valueOf(
                assertThrows(ManifestException.class, () -> BundleReader.read(body, "default", PlacementOverrides.NONE))
                        .getMessage());
    }
}
