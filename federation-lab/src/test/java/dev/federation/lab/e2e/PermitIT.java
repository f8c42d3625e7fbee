package dev.federation.lab.e2e;

import static dev.federation.lab.e2e.Fleet.eventually;
import static dev.federation.lab.e2e.Manifests.job;
import static dev.federation.lab.e2e.Manifests.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PermitIT extends EndToEnd {
    private static final String APPROVAL = "{\"revision\": 1, \"outcome\": \"Passed\"}";

    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void noPodExistsBeforeThePermitEvenAcrossAKilledServerAndACheckJobRunsOnce() {
        define("approval", "{\"type\": \"external\", \"required\": true}");
        define("migrate", """
                {"type": "job", "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {
                  "metadata": {"labels": {"app": "migration"}},
                  "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "busybox"}]}}}}}""");
        api.put(path("build") + "?check=migrate", only(west, job("build", "1"))).expect(201);
        Pod migration = awaitBound(west, 1).get(0);

        fleet.server().kill();
        fleet.server().start();
        List.of(east, west).forEach(fleet::awaitReady);
        west.kubelet().finish(migration, 0);

        eventually().until(() -> workload("build").path("message").asString().equals("Waiting for check approval"));
        api.put(path("build") + "/checks/approval", APPROVAL).expect(403);
        assertPodsEverCreated("migration");

        JsonNode approved =
                fleet.admin().put(path("build") + "/checks/approval", APPROVAL).expect(200);

        assertThat(clusterOf(approved))
                .as("placed by the very turn that took the approval")
                .isEqualTo("west");
        assertPodsEverCreated("migration", "build");
    }

    private void define(String check, String definition) {
        fleet.admin()
                .put("/namespaces/" + namespace + "/checks/" + check, definition)
                .expect(201);
    }
}
