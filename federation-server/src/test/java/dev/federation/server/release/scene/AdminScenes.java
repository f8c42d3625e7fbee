package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.accepted;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.Curl;

/** What admins set up: tokens, quotas and registrations, with audit entries of every outcome. */
record AdminScenes(SceneServer scene) {

    /** Returns a submitter's token. */
    String play() {
        Curl api = scene.api();
        accepted(api.put("/namespaces/ci", "{\"quota\": {\"cpu\": 5000}, \"weight\": 2}"));
        accepted(api.put("/namespaces/small", "{\"quota\": {\"cpu\": 1}}"));
        scene.submit("/namespaces/small/workloads/over-quota", new Sent("", null, pod("over-quota", 2)));
        accepted(api.put("/clusters/spare", """
                {"labels": {"env": "ci"}, "cordoned": true, "weight": 3,
                 "taints": [{"key": "spot", "value": "yes", "effect": "NoSchedule"}],
                 "scalableNodes": [{"name": "gpu", "labels": {"pool": "a"}, "allocatable": {"cpu": "8"}, "count": 2,
                   "taints": [{"key": "gpu", "value": "yes", "effect": "NoExecute"}], "readyWithin": "20m"}]}"""));
        accepted(api.put("/clusters/offline", "{}"));
        accepted(api.put("/clusters/offline/snapshot", """
                {"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Node",
                 "metadata": {"name": "n0"}, "status": {"allocatable": {"cpu": "4", "pods": "110"}}}]}"""));
        assertThat(api.put("/clusters/spare", "{\"weight\": -1}").status()).isEqualTo(422);
        assertThat(api.delete("/clusters/spare/strays").status()).isEqualTo(503);

        scene.issueToken("{\"role\": \"admin\", \"expiresIn\": \"240h\"}");
        scene.issueToken("{\"role\": \"extender\"}");
        scene.issueToken("{\"role\": \"approver\", \"namespaces\": [\"ci\", \"gated\"]}");
        scene.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"ci\"]}");
        return scene.issueToken("{\"role\": \"submitter\", \"namespaces\": [\"*\"]}")
                .get("token")
                .asString();
    }
}
