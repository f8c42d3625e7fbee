package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.secret;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two workloads in one cluster that list the same Secret. */
class SharingIT extends OnTwoClusters {
    @BeforeEach
    void shareASecret() {
        rollOut("one", app("one", "web:1", "old"));
        rollOut("two", app("two", "web:1", "old"));
    }

    @Test
    void aRevisionThatChangesASharedSecretWaitsUntilItIsTheOnlyUser() {
        send("one", app("one", "web:2", "new"));

        eventually()
                .until(() -> messageOf("one").contains("Conflict")
                        || !passwordIn(east, "login").equals("old"));
        hearOut(east);
        assertThat(passwordIn(east, "login")).isEqualTo("old");
        assertThat(messageOf("one")).contains("Conflict", "login");
        assertThat(readyPods(east, "one")).extracting(OnTwoClusters::imageOf).containsExactly("web:1");
        awaitDone("two");

        delete("two");

        awaitDone("one");
        assertThat(passwordIn(east, "login")).isEqualTo("new");
    }

    @Test
    void aSharedSecretOutlastsUpdatesAndRestartsAndGoesWithItsLastUser() {
        Secret shared = find(east, Secret.class, "login");

        fleet.killAgent(east);
        fleet.startAgent(east);
        rollOut("one", app("one", "web:2", "old"));
        awaitDone("two");
        assertThat(events("one")).noneMatch(event -> event.startsWith("Refused"));
        assertThat(events("two")).noneMatch(event -> event.startsWith("Refused"));

        delete("one");
        assertThat(uids(List.of(find(east, Secret.class, "login")))).isEqualTo(uids(List.of(shared)));
        delete("two");
        assertThat(names(east, Secret.class)).isEmpty();
    }

    private String app(String name, String image, String password) {
        return only(east, bundle(deployment(name, 1, image), secret("login", password)));
    }
}
