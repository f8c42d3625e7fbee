package dev.federation.api.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.label.Selectors;
import dev.federation.api.manifest.validate.BundleObject;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ObjectNamingTest {
    private static final String RUN = """
            apiVersion: batch/v1
            kind: Job
            metadata: {name: build}
            spec:
              template:
                spec:
                  restartPolicy: Never
                  imagePullSecrets: [{name: key}, {name: outside}]
                  affinity:
                    podAntiAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                      - topologyKey: zone
                        labelSelector:
                          matchLabels: {job-name: build}
                          matchExpressions:
                          - {key: batch.kubernetes.io/job-name, operator: In, values: [build, outside]}
                  volumes:
                  - {name: a, configMap: &settings {name: settings}}
                  - {name: b, secret: {secretName: key}}
                  - {name: c, projected: {sources: [{configMap: *settings}, {secret: {name: key}}]}}
                  - {name: d, csi: {driver: x, nodePublishSecretRef: {name: key}}}
                  - {name: e, secret: {secretName: settings}}
                  initContainers:
                  - name: init
                    image: x
                    envFrom: [{configMapRef: {name: settings, optional: true}}, {secretRef: {name: key}}]
                  containers:
                  - name: main
                    image: x
                    env:
                    - {name: A, valueFrom: {configMapKeyRef: {name: settings, key: k}}}
                    - {name: B, valueFrom: {secretKeyRef: {name: key, key: k}}}
            ---
            {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {job-name: build}}
            ---
            {apiVersion: v1, kind: Secret, metadata: {name: key}}
            ---
            {apiVersion: v1, kind: Service, metadata: {name: build}, spec: {selector: {job-name: build}}}
            ---
            {apiVersion: v1, kind: ServiceAccount, metadata: {name: key}, imagePullSecrets: [{name: key}]}
            ---
            {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r},
             rules: [{resources: [configmaps], resourceNames: [settings, key]}]}
            """;

    @Test
    void uniqueNamesRenameTheBundlesOwnObjectsAndEveryReferenceToThem() {
        Bundle bundle = read(RUN, "one", true);
        String suffix = bundle.objects().get(0).ref().name().substring("build".length());

        assertThat(suffix).matches("-[0-9a-f]{8}");
        assertThat(bundle.objects())
                .extracting(object -> object.ref().name().replace(suffix, "+"))
                .containsExactly("build+", "settings+", "key+", "build", "key", "r");
        assertThat(bundle.objects())
                .extracting(object -> namesIn(object, suffix))
                .containsExactly(
                        "build+ key+ outside build+ build+ outside "
                                + "settings+ key+ settings+ key+ key+ settings settings+ key+ settings+ key+",
                        "settings+ build",
                        "key+",
                        "build build+",
                        "key key+",
                        "settings+ key");
        assertThat(bundle.podSets().get(0).objectName()).isEqualTo("build" + suffix);
        assertThat(bundle.services()).containsExactly(Selectors.parse("job-name=build" + suffix));
    }

    @Test
    void theSuffixDependsOnTheWorkloadAlone() {
        assertThat(read(RUN, "one", true)).isEqualTo(read(RUN, "one", true));
        assertThat(read(RUN, "two", true).objects().get(0).ref())
                .isNotEqualTo(read(RUN, "one", true).objects().get(0).ref());
    }

    @Test
    void longNamesStayValidAndApart() {
        String start = "a".repeat(47) + ".";
        Bundle bundle = read(job("name: " + start + "x") + job("name: " + start + "y"), "one", true);

        assertThat(bundle.objects())
                .extracting(object -> object.ref().name())
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("a{47}-\\w{8}"));
    }

    @Test
    void aMistakeIsReportedUnderTheNameThatWasWritten() {
        assertThatThrownBy(() -> read(job("name: build").replace("Never", "Always"), "one", true))
                .hasMessageStartingWith("document 1 (Job build, ");
    }

    @Test
    void generatedNamesAreDistinctAndTheFirstIsTheWorkloadsIfThatFits() {
        String two = job("generateName: test-").repeat(2);

        assertThat(read(two, "test-42", false).objects())
                .extracting(object -> object.ref().name())
                .satisfiesExactly(
                        first -> assertThat(first).isEqualTo("test-42"),
                        second -> assertThat(second).matches("test-\\w{8}"));
        assertThat(read(two, "other", false).objects())
                .extracting(object -> object.ref().name())
                .doesNotHaveDuplicates();
    }

    @Test
    void aWorkloadIsNamedAfterItsFirstRunnable() {
        String companion = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n";
        String hook = job("name: t, annotations: {helm.sh/hook: test}");

        assertThat(ObjectNaming.afterFirstRunnable(bytes(companion + hook + job("name: build")), "x"))
                .contains("build");
        assertThat(ObjectNaming.afterFirstRunnable(bytes(job("generateName: build-")), "x"))
                .contains("build-x");
        assertThat(ObjectNaming.afterFirstRunnable(bytes(companion), "x")).isEmpty();
    }

    private static String namesIn(BundleObject object, String suffix) {
        return Pattern.compile("[:\\[,]\"((?:build|settings|key|outside)\\+?)\"(?!:)")
                .matcher(object.document().toString().replace(suffix, "+"))
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.joining(" "));
    }

    private static String job(String metadata) {
        return """
                ---
                {apiVersion: batch/v1, kind: Job, metadata: {%s},
                 spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: x}]}}}}
                """.formatted(metadata);
    }

    private static Bundle read(String manifest, String workload, boolean unique) {
        return BundleReader.read(bytes(manifest), "ci", PlacementOverrides.NONE, new ObjectNaming(workload, unique));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
