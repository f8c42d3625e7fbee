package dev.federation.cli.command.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.cli.ScriptedServerTestBase;
import dev.federation.cli.output.OutputOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetSetupTest extends ScriptedServerTestBase {
    private static final String CHECK = """
            apiVersion: federation.dev/v1
            kind: Check
            metadata: {name: image-scan}
            spec:
              secret: (hidden)
              headers: {X-Api-Key: (hidden), Other: (hidden)}
            """;

    private static final String EXPORT = """
            {"apiVersion": "v1", "kind": "List", "items": [
              {"kind": "Cluster", "metadata": {"name": "east"}},
              {"kind": "Namespace", "metadata": {"name": "ci"}},
              {"kind": "Namespace", "metadata": {"name": "shop"}},
              {"kind": "Check", "metadata": {"name": "gate", "namespace": "ci"}},
              {"kind": "Check", "metadata": {"name": "scan", "namespace": "shop"}}]}""";

    @Test
    void hiddenSecretsComeFromTheirVariablesWhereThoseAreSet() {
        stdin = CHECK;
        environment.put("FEDCTL_SECRET__SHOP__IMAGE_SCAN", "whsec_abc\n");
        environment.put("FEDCTL_SECRET__SHOP__IMAGE_SCAN__X_API_KEY", "sesame");
        environment.put("FEDCTL_SECRET__SHOP__IMAGE_SCAN__OTHER", "");
        server.reply(200, """
                {"items": [{"kind": "Check", "namespace": "shop", "name": "image-scan", "changedFields": ["secret"]}]}
                """);

        assertThat(fedctl("apply", "-n", "shop", "-f", "-", "--dry-run")).isZero();

        assertThat(server.requests.get(0))
                .startsWith("POST /api/v1/setup/diff?namespace=shop ")
                .contains("\"secret\":\"whsec_abc\"", "\"X-Api-Key\":\"sesame\"", "\"Other\":\"(hidden)\"");
        assertThat(out()).isEqualToIgnoringNewLines("check shop/image-scan configured (secret) (dry run)");
    }

    @Test
    void aRefusalNamesTheFileAndItsOwnLine(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("a.yaml"), CHECK);
        Files.writeString(folder.resolve("b.yaml"), "# the second\n" + CHECK);
        server.reply(422, "{\"detail\": \"document 2 (Check image-scan, line 12): spec.secret: wrong\"}");

        assertThat(fedctl("apply", "-f", folder.toString())).isOne();

        assertThat(server.requests.get(0).lines().toList().get(11)).contains("\"secret\"");
        assertThat(err.toString()).contains("b.yaml: document 1 (Check image-scan, line 6): spec.secret");
    }

    @Test
    void twoObjectsWithNoSeparatorAreNotTakenForTheLast() {
        stdin = CHECK + CHECK;

        assertThat(fedctl("apply", "-f", "-")).isOne();
        assertThat(err.toString()).contains("standard input: line 7: a key is repeated");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void optionsOfTheOtherKindOfManifestAreRefused() {
        assertThat(fedctl("apply", "-f", "-", "--dry-run")).isEqualTo(2);
        stdin = CHECK;
        assertThat(fedctl("apply", "-f", "-", "--cluster-selector", "a=b")).isEqualTo(2);
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "export, east ci shop gate scan",
        "export -n shop, shop scan",
        "export checks, gate scan",
        "export namespace/ci, ci",
        "export clusters east -n shop, east"
    })
    void anExportCanBeNarrowed(String command, String names) {
        server.reply(200, EXPORT);

        assertThat(fedctl((command + " -o name").split(" ", -1))).isZero();
        assertThat(out().lines()).containsExactly(names.split(" ", -1));
    }

    @Test
    void everyTextIsReadBackAsItWasPrinted() {
        List<String> texts = List.of(
                "y",
                "N",
                "on",
                "null",
                "~",
                "",
                "1",
                "08",
                "0o17",
                "0X1f",
                "1e3",
                "1_0",
                "1.",
                "+.5",
                "-.INF",
                "12:30",
                "2030-01-01",
                "<<",
                "(hidden)",
                " a ",
                "a: b",
                "{{name}}",
                "one\ntwo\n",
                "a\n\n",
                "caf\u00e9",
                "a\tb");
        Map<String, Object> document = Map.of("values", texts, "n", Map.of("<<", "1"));

        assertThat(ManifestFiles.onlyDocument(
                        "export", OutputOption.yaml(document).getBytes(UTF_8)))
                .isEqualTo(Json.MAPPER.valueToTree(document));
    }
}
