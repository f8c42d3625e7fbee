package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PermitIT extends EndToEnd {
    private static final String APPROVAL = "{\"revision\": 1, \"outcome\": \"Passed\"}";
    private static final String MIGRATION = """
            {"type": "job", "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"backoffLimit": 0, "template": {
              "metadata": {"labels": {"app": "migration"}},
              "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "busybox"}]}}}}}""";

    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void aCheckJobWaitsForTheApprovalAndRunsOnceEvenAcrossAKilledServer() {
        define("approval", "{\"type\": \"external\", \"required\": true}");
        define("migrate", MIGRATION);
        api.put(path("build") + "?check=migrate", only(west, job("build", "1"))).expect(201);

        fleet.server().kill();
        fleet.server().start();
        List.of(east, west).forEach(fleet::awaitReady);
        api.put(path("build") + "/checks/approval", APPROVAL).expect(403);
        assertThat(podsEverCreated).isEmpty();

        fleet.admin().put(path("build") + "/checks/approval", APPROVAL).expect(200);
        Pod migration = awaitBound(west, 1).get(0);
        fleet.server().kill();
        fleet.server().start();
        List.of(east, west).forEach(fleet::awaitReady);
        assertPodsEverCreated("migration");

        west.kubelet().finish(migration, 0);
        assertPodsEverCreated("migration", "build");
    }

    @Test
    void aCheckJobRunsInEachClusterBeforeTheWorkAndItsFailureKeepsTheWorkOut() {
        define("migrate", MIGRATION);
        String web = Manifests.deployment("web", 1, "shop:1") + Manifests.placement("replicas: Duplicated");
        api.put(path("web") + "?check=migrate", web).expect(201);
        Pod inEast = awaitBound(east, 1).get(0);
        Pod inWest = awaitBound(west, 1).get(0);
        assertPodsEverCreated("migration", "migration");

        east.kubelet().finish(inEast, 0);
        assertPodsEverCreated("migration", "migration", "web");
        west.kubelet().finish(inWest, 1);

        api.get(path("web") + "/wait").expect(424);
        assertThat(workload("web").path("message").asString()).startsWith("west: Check migrate failed");
        assertThat(east.client()
                        .apps()
                        .deployments()
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .hasSize(1);
        assertThat(west.client()
                        .apps()
                        .deployments()
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .isEmpty();
    }

    private void define(String check, String definition) {
        fleet.admin()
                .put("/namespaces/" + namespace + "/checks/" + check, definition)
                .expect(201);
    }
}
