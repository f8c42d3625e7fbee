package dev.federation.server.feature.checks.kind.keptn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class KeptnVersionNameTest {
    /**
     * Each mark is {@code A:key=value} for an annotation or {@code L:key=value} for a label.
     * A key that starts with a slash is under {@code app.kubernetes.io}, any other under {@code keptn.sh}.
     */
    static BundleObject runnable(String kind, String own, String pod, String images) {
        ObjectNode document = Json.MAPPER.createObjectNode();
        mark(document, own);
        ObjectNode template = document.withObject("/spec/template");
        mark(template, pod);
        ArrayNode containers = template.withArray("/spec/containers");
        for (String image : images.split(" ", -1)) {
            String name = "c" + containers.size();
            containers.addObject().put("name", name).put("image", image);
        }
        return new BundleObject(new ObjectRef(kind.equals("Job") ? "batch/v1" : "apps/v1", kind, "web"), document);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '' | A:app=Shop A:workload=my_web A:version=V1.2 | web:3                  | shop-my-web-v1.2
            '' | L:/part-of=shop L:/name=web L:/version=2    | web:3                  | shop-web-2
            '' | L:workload=b A:workload=a A:/name=c L:version=3 | web:4              | a-a-3
            '' | L:workload=b A:/name=c A:/version=3         | web:4                  | b-b-3
            '' | A:workload=web A:container=c0               | registry:5000/web:3    | web-web-3
            '' | A:workload=web L:container=c1               | proxy:4 web:3          | web-web-3
            '' | A:workload=web A:container=c0               | web:3@sha256:ab12      | web-web-ab12
            A:workload=own A:version=9   | A:app=shop        | web:3                  | shop-own-9
            A:workload=own A:container=c0 | A:version=8      | web:3                  | own-own-3
            A:workload=own A:version=9 | A:workload=web A:container=c0 | web:3        | web-web-3
            """)
    void theNameIsKeptns(String own, String pod, String images, String name) {
        assertThat(KeptnVersionName.of(runnable("Deployment", own, pod, images)))
                .isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''             | A:app=shop       | web:3             | keptn.sh/workload or app.kubernetes.io/name
            A:workload=own | ''               | web:3             | keptn.sh/workload
            ''             | A:workload=web   | web:3             | keptn.sh/version or app.kubernetes.io/version
            ''             | A:workload=web A:container=c0 | web:latest        | keptn.sh/container
            ''             | A:workload=web A:container=c0 | registry:5000/web | keptn.sh/container
            ''             | A:workload=web A:container=c2 | web:3 proxy:4     | keptn.sh/container
            ''             | A:workload=a/b A:version=3    | web:3             | must consist of
            """)
    void whatIsMissingIsNamed(String own, String pod, String images, String problem) {
        assertThatThrownBy(() -> KeptnVersionName.of(runnable("Job", own, pod, images)))
                .hasMessageContainingAll("Job web", problem);
    }

    @Test
    void aNameThatIsTooLongLosesTheEndOfItsFirstPart() {
        String marks = "A:app=" + "a".repeat(200) + " A:workload=" + "w".repeat(100) + " A:version=12";

        assertThat(KeptnVersionName.of(runnable("Deployment", "", marks, "web:3")))
                .isEqualTo("a".repeat(152) + "-" + "w".repeat(97) + "-12");
    }

    private static void mark(ObjectNode object, String marks) {
        Stream.of(marks.split(" ")).filter(mark -> !mark.isEmpty()).forEach(mark -> {
            String key = mark.substring(2, mark.indexOf('='));
            object.withObject(mark.startsWith("A") ? "/metadata/annotations" : "/metadata/labels")
                    .put(
                            (key.startsWith("/") ? "app.kubernetes.io" : "keptn.sh/") + key,
                            mark.substring(mark.indexOf('=') + 1));
        });
    }
}
