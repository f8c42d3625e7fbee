package dev.federation.api.manifest.parse;

import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static dev.federation.api.manifest.parse.ManifestException.Kind.TOO_LARGE;
import static dev.federation.api.manifest.parse.ManifestException.Kind.UNREADABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTextTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkNamesTheEncoding(String charset) {
        String text = object("v1", "ConfigMap", "data: {a: é😀}");

        assertThat(read(("\uFEFF" + text).getBytes(Charset.forName(charset)))).isEqualTo(read(text));
    }

    @Test
    void anotherEncodingIsRefusedAtItsLine() {
        assertThatThrownBy(() -> read((POD + "# é\n").getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessage("line 5: the text is not UTF-8; save the file as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:\\n\\tb: c | line 6 | a tab cannot indent
            a: {{ .Values.a }} | line 5 | not rendered
            {{- if .Values.a }}\\na: b | line 5 | not rendered
            a: b: c | line 5 | a key cannot start here
            a: "b\\nc: d | line 5 | a quote is not closed
            a\\nb: c | line 5 | a key lacks
            a: [b\\nc: d | line 6 | a bracket is not closed, or a comma is missing, since line 5
            a:\\n    b: c\\n  d: e | line 7 | indentation
            ---\\njob.yaml | line 6 | write @ before its name
            ---\\nkind:\u00A0Pod | line 6 | no-break space
            ``` | line 5 | Markdown fence
            """)
    void unreadableTextIsNamedByItsLine(String rest, String line, String advice) {
        assertRefused(UNREADABLE, POD + rest.translateEscapes())
                .containsPattern("^document \\d, " + line)
                .contains(advice);
    }

    @Test
    void brokenJsonIsReportedAsJson() {
        assertRefused(UNREADABLE, "{\"a\": 1,\n \"b\": [2}").startsWith("line 2: not valid JSON");
        assertRefused(UNREADABLE, "{\"a\": 1,\n \"b\": [2").isEqualTo("line 2: the JSON ends before it is complete");
    }

    @Test
    void linesThatCurlJoinedAreRecognised() {
        assertRefused(UNREADABLE, POD.replace("\n", "")).contains("--data-binary");
        assertRefused(INVALID, "# a pod" + POD.replace("\n", "")).contains("--data-binary");
    }

    @Test
    void aForgottenSeparatorGivesAWarning() {
        assertThat(read(POD + POD).warnings()).contains("line 5: a key is repeated, and its last value wins");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "stringData: {a: *hunter2}",
                "stringData: {a: @hunter2}",
                "stringData: {a: \"\\xhunter2\"}",
                "stringData: {a: \"hunter2}",
                "stringData: {a: !hunter2!b c}",
                "stringData: {a: !!int hunter2}",
                "stringData: {a: [hunter2]}",
                "stringData: hunter2",
                "stringData:\n  a: hunter2: b",
                "data: {a: hunter2}",
                "---\nhunter2",
                "stringData: {a:hunter2}",
                "stringData:\n  a=hunter2: b",
                "stringData:\n  a:\n    hunter2: [",
                "spec:\n  hunter2: [",
                "metadata:\n  name: a\n    hunter2",
                "metadata:\n  name: 'a\nstringData:\n  a: hunter2'",
                "metadata: {name: a, namespace: ci\n  hunter2}",
                "metadata: {name: a, labels: {password: hunter2!}}",
                "metadata: {name: a, labels: {a:hunter2}}",
                "metadata: {name: a, annotations: {a=hunter2: 1}}",
                "kind: Secret\n  hunter2",
                "apiVersion: v1\n  hunter2",
                "type: Opaque\n  hunter2",
                "data: {a: '{{ hunter2 }}'}",
                "metadata: {name: a, uid: b}\ndata: [hunter2]"
            })
    void noRefusalQuotesASecret(String rest) {
        assertThatThrownBy(() -> read(object("v1", "Secret", rest)))
                .isInstanceOf(ManifestException.class)
                .hasNoCause()
                .hasMessageNotContaining("hu");
    }

    @Test
    void noWarningQuotesASecret() {
        Bundle bundle = read("""
                apiVersion: v1
                kind: Secret
                metadata:
                  name: a
                  uid: b
                  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data": hunter2'}
                stringData: {a: hunter2, a: 'hunter2 {{ .Values.hunter2 }}'}
                """);

        assertThat(bundle.warnings()).hasSize(3).noneMatch(warning -> warning.contains("hunter2"));
    }

    @Test
    void oneValueMayFillTheWholeManifest() {
        int room = BundleReader.MAX_BYTES
                - object("v1", "ConfigMap", "data: {a: }").length();

        Bundle bundle = read(object("v1", "ConfigMap", "data: {a: " + "x".repeat(room) + "}"));

        assertThat(bundle.objects().get(0).document().at("/data/a").asString().length())
                .isEqualTo(room);
        assertRefused(TOO_LARGE, object("v1", "ConfigMap", "data: {a: " + "x".repeat(room + 1) + "}"))
                .contains("8 MiB");
    }

    @Test
    void nestingEndsAtTheLimit() {
        assertThat(read(POD + "a: " + "[".repeat(99) + "]".repeat(99)).objects())
                .hasSize(1);
        assertRefused(TOO_LARGE, POD + "a: " + "[".repeat(100) + "]".repeat(100))
                .contains("100 deep");
        assertRefused(TOO_LARGE, "{\"a\":".repeat(10_000)).contains("100 deep");
        assertRefused(TOO_LARGE, POD + "a: &a " + "[".repeat(99) + "]".repeat(99) + "\nb: [*a]")
                .contains("100 deep");
    }

    @Test
    void aliasesMayBeManyButMayNotExplode() {
        StringBuilder doubling = new StringBuilder(POD + "a0: &a0 [x]\n");
        for (int i = 1; i < 40; i++) {
            doubling.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }

        assertThat(read(POD + "a: &a [x]\nb: [" + "*a,".repeat(5000) + "]").objects())
                .hasSize(1);
        assertRefused(TOO_LARGE, doubling.toString()).contains("500000 values");
        assertRefused(TOO_LARGE, POD + "a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a,".repeat(16) + "]")
                .contains("16 MiB");
    }

    @Test
    void aThousandObjectsPassAndOneMoreDoesNot() {
        String thousand = IntStream.range(0, 1000)
                .mapToObj(i -> POD.replace("web", "web" + i) + "---\n")
                .collect(Collectors.joining());

        assertThat(read(thousand).objects()).hasSize(1000);
        assertRefused(TOO_LARGE, thousand + POD).startsWith("document 1001");
    }

    @Property(seed = "5", tries = 5000)
    void aDamagedManifestIsRefusedOrReadsTheSameAsItsJson(@ForAll Random random) {
        List<String> damage = List.of(
                "", " ", "\n", "\t", "\r", "{", "}", "[", "]", ":", ",", "- ", "? ", "&a ", "*a", "!", "!!int ", "<<: ",
                "\"", "'", "\\", "\\U", "|", "%", "#", "\n---\n", "\n...\n", "null", "1", "😀");
        StringBuilder text = new StringBuilder(
                random.nextBoolean()
                        ? POD
                        : read(POD).objects().get(0).document().toString());
        for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(4), damage.get(random.nextInt(damage.size())));
        }
        Bundle bundle;
        try {
            bundle = read(text.toString());
        } catch (ManifestException refused) {
            assertThat(refused.getMessage())
                    .containsPattern("line \\d+|no object")
                    .doesNotContain("\n");
            return;
        }
        String json = bundle.objects().stream()
                .map(object -> object.document().toString())
                .collect(Collectors.joining());
        assertThat(read(json).objects()).isEqualTo(bundle.objects());
    }
}
