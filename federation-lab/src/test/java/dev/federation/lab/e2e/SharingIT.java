package dev.federation.lab.e2e;

import static dev.federation.lab.e2e.Manifests.configMap;
import static dev.federation.lab.e2e.Manifests.deployment;
import static dev.federation.lab.e2e.Manifests.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharingIT extends EndToEnd {
    @Test
    void aRevisionUpdatesASharedCompanionAndItsOtherUserLetsThatStand() {
        fleet.addNodes(east, 1, "8");
        east.kubelet().startPods(true);
        rollOut("one", "busybox:1", "slow");
        rollOut("two", "busybox:1", "slow");

        rollOut("one", "busybox:1", "fast");

        ConfigMap updated = settingsIn(east, namespace);
        assertThat(updated.getData()).containsEntry("mode", "fast");

        fleet.killAgent(east);
        fleet.startAgent(east);
        api.get(path("one") + "/wait").expect(200);
        api.get(path("two") + "/wait").expect(200);
        rollOut("two", "busybox:2", "slow");

        assertThat(settingsIn(east, namespace)).as("the same resource version").isEqualTo(updated);
        for (String name : List.of("one", "two")) {
            assertThat(events(name)).noneMatch(event -> event.startsWith("Refused"));
        }

        api.delete(path("one")).expect(202);
        awaitGone("one");
        assertThat(settingsIn(east, namespace)).isEqualTo(updated);
        rollOut("two", "busybox:3", "slow");
        assertThat(settingsIn(east, namespace).getData())
                .as("the content of its only user")
                .containsEntry("mode", "slow");

        api.delete(path("two")).expect(202);
        awaitGone("two");
        assertThat(settingsIn(east, namespace)).isNull();
    }

    private void rollOut(String name, String image, String mode) {
        String bundle = only(east, deployment(name, 1, image) + configMap("settings", mode));
        assertThat(api.put(path(name), bundle).status()).isIn(200, 201);
        api.get(path(name) + "/wait").expect(200);
    }
}
