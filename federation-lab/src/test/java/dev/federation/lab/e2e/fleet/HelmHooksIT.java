package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.secret;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A Helm hook in a bundle takes effect only at the events that it names. */
class HelmHooksIT extends OnTwoClusters {
    @Test
    void deleteAndRollbackHooksRunNeitherAtInstallNorAtAnUpdate() {
        String hooks = bundle(
                hook("pre-delete", job("uninstall", "1")),
                hook("post-delete", job("purge", "1")),
                hook("pre-rollback, post-rollback", job("revert", "1")),
                hook("pre-delete", secret("uninstaller", "any")));

        for (String image : List.of("web:1", "web:2")) {
            apply(image, hooks);

            assertThat(names(east, Job.class)).isEmpty();
            assertThat(names(east, Secret.class)).isEmpty();
            awaitDone("app");
        }
        assertPodsEverCreated("web", "web");
    }

    @Test
    void anUpgradeHookRunsAtTheUpdateAndNotAtInstall() {
        String migrate = hook("pre-upgrade", job("migrate", "1"));
        apply("web:1", migrate);
        assertThat(names(east, Job.class)).isEmpty();
        awaitDone("app");

        apply("web:2", migrate);

        finish(east, "migrate", 0);
        awaitDone("app");
        assertPodsEverCreated("web", "web", "migrate");
    }

    @Test
    void anInstallHookDoesNotRunAgainAtAnUpdateThatChangesIt() {
        apply("web:1", hook("post-install", job("seed", "1")));
        finish(east, "seed", 0);
        awaitDone("app");

        apply("web:2", hook("post-install", job("seed", "2")));

        assertNoJobIsUnfinished();
        awaitDone("app");
        assertPodsEverCreated("web", "seed", "web");
    }

    @Test
    void anInstallHookSecretKeepsItsFirstValue() {
        apply("web:1", hook("pre-install", secret("admin", "first")));
        awaitDone("app");

        apply("web:2", hook("pre-install", secret("admin", "second")));

        awaitDone("app");
        hearOut(east);
        assertThat(passwordIn(east, "admin")).isEqualTo("first");
    }

    @Test
    void aRollbackRunsNoUpgradeHook() {
        for (int version = 1; version <= 2; version++) {
            apply("web:" + version, hook("post-install,post-upgrade", job("migrate", String.valueOf(version))));
            finish(east, "migrate", 0);
            awaitDone("app");
        }

        api.post(path("app") + "/rollback", "").expect(200);

        api.get(path("app") + "/wait?for=running").expect(200);
        assertNoJobIsUnfinished();
        awaitDone("app");
        assertThat(readyPods(east, "web")).extracting(OnTwoClusters::imageOf).containsExactly("web:1");
        assertPodsEverCreated("web", "migrate", "web", "migrate", "web");
    }

    @Test
    void aWorkloadThatIsSentAgainOrDeletedAndSentAgainIsNotUpgraded() {
        String hooks = bundle(hook("pre-upgrade", job("migrate", "1")), hook("pre-install", secret("admin", "first")));
        apply("web:1", hooks);

        apply("web:1", hooks);

        assertThat(names(east, Job.class)).isEmpty();
        assertThat(awaitDone("app").path("revision").asInt()).isEqualTo(1);

        delete("app");
        apply("web:1", hooks);

        assertThat(names(east, Job.class)).isEmpty();
        assertThat(passwordIn(east, "admin")).isEqualTo("first");
    }

    @Test
    void aMoveToAnotherClusterIsAnInstallThere() {
        String hooks =
                bundle(hook("pre-install", secret("admin", "any")), hook("pre-upgrade", secret("migration", "any")));
        for (String image : List.of("web:1", "web:2")) {
            rollOut("app", preferring(east, bundle(deployment("web", 1, image), hooks)));
        }
        assertThat(names(east, Secret.class)).containsExactly("admin", "migration");

        drain(east, "app");

        eventually().untilAsserted(() -> assertThat(clustersOf(workload("app"))).containsExactly("west"));
        assertThat(names(west, Secret.class)).containsExactly("admin");
        eventually().untilAsserted(() -> assertThat(names(east, Secret.class)).isEmpty());
    }

    /** Sends a Deployment with these hooks, and returns once all the objects of that revision exist. */
    private void apply(String image, String hooks) {
        send("app", only(east, bundle(deployment("web", 1, image), hooks)));
        api.get(path("app") + "/wait?for=running").expect(200);
    }

    private void assertNoJobIsUnfinished() {
        assertThat(east.client()
                        .resources(Job.class)
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .filteredOn(job -> job.getStatus().getCompletionTime() == null)
                .extracting(job -> job.getMetadata().getName())
                .isEmpty();
    }

    private static String hook(String events, String object) {
        return object.replaceFirst("metadata: \\{", "$0annotations: {helm.sh/hook: '" + events + "'}, ");
    }
}
