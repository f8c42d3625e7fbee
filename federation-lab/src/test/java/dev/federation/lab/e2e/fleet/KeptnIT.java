package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The test plays Keptn's operator in the west, for work that goes to the east. */
class KeptnIT extends EndToEnd {
    private static final String DEFINITION = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: keptnworkloadversions.lifecycle.keptn.sh}
            spec:
              group: lifecycle.keptn.sh
              scope: Namespaced
              names: {kind: KeptnWorkloadVersion, plural: keptnworkloadversions}
              versions:
                - name: v1beta1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    /** The ReplicaSet whose pods Keptn has seen. */
    private ObjectMeta staged;

    @Test
    void workWaitsAcrossRestartsUntilItsVersionHasPassedWithItsImages() {
        fleet.addNodes(east, 1, "8");
        fleet.admin()
                .put(
                        "/namespaces/" + namespace + "/checks/staging",
                        "{\"type\": \"keptn\", \"required\": true, \"cluster\": \"west\"}")
                .expect(201);
        submit("good", release("good"));
        submit("bad", release("bad"));
        submit(
                "forged",
                release("forged").replace("io/name: forged", "io/name: good").replace("shop:1.2", "other:1"));
        submit("warned", release("warned"));
        awaitCheck("good", "Pending", "serves no KeptnWorkloadVersion");

        fleet.killAgent(west);
        awaitCheck("good", "Pending", "its agent is not connected");
        west.client().resource(DEFINITION).serverSideApply();
        createByHand(west, release("good").replace("replicas: 1", "replicas: 0"));
        staged = eventually()
                .until(
                        () -> west.client()
                                .apps()
                                .replicaSets()
                                .inNamespace(namespace)
                                .list()
                                .getItems(),
                        sets -> sets.size() == 1)
                .get(0)
                .getMetadata();
        eventually().ignoreExceptions().untilAsserted(() -> evaluate("bad", "Progressing"));
        fleet.startAgent(west);
        awaitCheck("good", "Pending", namespace + "/good-good-1.2 in cluster west: it does not exist yet");
        awaitCheck("bad", "Pending", "is Progressing");

        evaluate("bad", "Failed");
        awaitCheck("bad", "Failed", "is Failed");
        awaitPhase("bad", "Failed");

        evaluate("warned", "Warning");
        awaitCheck("warned", "Failed", "is Warning");

        fleet.server().kill();
        evaluate("good", "Progressing");
        fleet.server().start();
        awaitCheck("good", "Pending", "is Progressing");
        assertThat(podsEverCreated).isEmpty();

        evaluate("good", "Succeeded");
        awaitCheck("good", "Passed", "is Succeeded");
        awaitCheck("forged", "Failed", "not for image other:1: ReplicaSet " + staged.getName() + " has shop:1.2");
        awaitBound(east, 1);
        assertPodsEverCreated("good");
    }

    private static String release(String name) {
        return Manifests.deployment(name, 1, "shop:1.2")
                .replace(
                        "metadata: {labels: {",
                        "metadata: {labels: {app.kubernetes.io/version: '1.2', app.kubernetes.io/name: " + name + ", ");
    }

    private void evaluate(String name, String status) {
        west.client()
                .genericKubernetesResources(new ResourceDefinitionContext.Builder()
                        .withGroup("lifecycle.keptn.sh")
                        .withVersion("v1beta1")
                        .withKind("KeptnWorkloadVersion")
                        .withPlural("keptnworkloadversions")
                        .withNamespaced(true)
                        .build())
                .inNamespace(namespace)
                .resource(new GenericKubernetesResourceBuilder()
                        .withApiVersion("lifecycle.keptn.sh/v1beta1")
                        .withKind("KeptnWorkloadVersion")
                        .withNewMetadata()
                        .withName(name + "-" + name + "-1.2")
                        .endMetadata()
                        .addToAdditionalProperties(
                                "spec",
                                Map.of(
                                        "resourceReference",
                                        Map.of("kind", "ReplicaSet", "name", staged.getName(), "uid", staged.getUid())))
                        .addToAdditionalProperties("status", Map.of("preDeploymentEvaluationStatus", status))
                        .build())
                .serverSideApply();
    }

    private void awaitCheck(String name, String outcome, String words) {
        eventually().untilAsserted(() -> {
            JsonNode check = workload(name).at("/checks/0");
            assertThat(check.path("message").asString("")).contains(words);
            assertThat(check.path("outcome").asString()).isEqualTo(outcome);
        });
    }
}
