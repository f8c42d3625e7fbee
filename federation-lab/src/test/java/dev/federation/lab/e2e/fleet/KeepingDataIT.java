package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.statefulSet;
import static dev.federation.lab.e2e.fleet.Manifests.withClaim;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Work goes to its PVCs, and only a deletion by its user may delete one. */
class KeepingDataIT extends OnTwoClusters {
    @ParameterizedTest
    @ValueSource(strings = {"Deployment", "StatefulSet"})
    void aRerunRunsOnlyTheFailedJobAgainBesideItsDatabase(String kind) {
        String database =
                kind.equals("Deployment") ? withClaim(deployment("db", 1, "postgres")) : statefulSet("db", "Delete");
        String manifest = bundle(database, job("schema", "1"), job("load", "1"));
        KubeControlPlane home = place("shop", manifest).equals("east") ? east : west;
        List<Pod> serving = eventually().until(() -> readyPods(home, "db"), pods -> !pods.isEmpty());
        List<String> claims = uids(claimsIn(home));
        finish(home, "schema", 0);
        eventually().until(() -> find(home, Job.class, "schema").getStatus().getCompletionTime() != null);
        finish(home, "load", 1);
        api.get(path("shop") + "/wait").expect(424);

        api.put(path("shop") + "?rerun=true", manifest).expect(200);

        JsonNode again = api.get(path("shop") + "/wait?for=running").expect(200);
        assertThat(clustersOf(again)).containsExactly(home.name());
        finish(home, "load", 0);
        assertThat(uids(readyPods(home, "db"))).isEqualTo(uids(serving));
        awaitDone("shop");
        assertClaimsStay(home, claims);
        assertPodsEverCreated("db", "schema", "load", "load");
    }

    @Test
    void aWorkloadThatDeclaresAnExistingPvcGoesToItsCluster() {
        List<String> claims = leaveDataInEast();

        placeAtOnceIn(east, "train", preferring(west, withClaim(job("train", "1"))));

        finish(east, "train", 0);
        awaitDone("train");
        assertClaimsStay(east, claims);
        assertThat(claimsIn(west)).isEmpty();
    }

    @Test
    void aStatefulSetWaitsForTheCordonedClusterThatHasThePvcsOfItsTemplates() {
        rollOut("old", preferring(east, statefulSet("db", "Retain")));
        List<String> claims = uids(claimsIn(east));
        delete("old");
        configure(east, "{\"cordoned\": true}");

        submit("new", statefulSet("db", "Retain"));

        assertWaitsFor("new", "east", "PVC data-db-", "cordoned");
        configure(east, "{\"cordoned\": false}");
        assertThat(clustersOf(awaitDone("new"))).containsExactly("east");
        assertClaimsStay(east, claims);
        assertThat(claimsIn(west)).isEmpty();
    }

    @Test
    void aWorkloadWaitsForRoomInTheClusterThatHasItsPvc() {
        leaveDataInEast();
        rollOut("filler", only(east, deployment("filler", 8, "busybox")));

        submit("train", withClaim(job("train", "1")));

        assertWaitsFor("train", "east", "PVC data", "Insufficient cpu");
        delete("filler");
        assertThat(clustersOf(awaitPhase("train", "Running"))).containsExactly("east");
        assertThat(claimsIn(west)).isEmpty();
    }

    @Test
    void withoutFollowClaimsAWorkloadGetsANewVolumeElsewhere() {
        List<String> claims = leaveDataInEast();
        configure(east, "{\"cordoned\": true}");

        placeAtOnceIn(west, "train", withClaim(job("train", "1")) + placement("followClaims: false"));

        awaitPhase("train", "Running");
        assertThat(claimsIn(west)).hasSize(1);
        assertClaimsStay(east, claims);
    }

    @Test
    void aForcedMoveDeletesNoPvcWhateverTheRetentionPolicySays() {
        List<String> claims = startDatabaseThatOwnsItsPvc("");

        api.post(path("db") + "/reschedule?force=true", "").expect(202);

        eventually().until(() -> !readyPods(west, "db").isEmpty());
        assertThat(names(east, StatefulSet.class)).isEmpty();
        assertThat(east.pods(namespace)).isEmpty();
        assertClaimsStay(east, claims);
    }

    @Test
    void cancellingDeletesNoPvcWhateverTheRetentionPolicySays() {
        List<String> claims = startDatabaseThatOwnsItsPvc("");

        api.post(path("db") + "/cancel", "").expect(202);

        eventually().until(() -> names(east, StatefulSet.class).isEmpty());
        awaitBound(east, 0);
        assertClaimsStay(east, claims);
    }

    @Test
    void aCancelledDatabaseIsRerunOnItsOwnVolume() {
        String manifest = statefulSet("db", "Retain");
        KubeControlPlane home = clusterOf(rollOut("db", manifest)).equals("east") ? east : west;
        List<String> claims = uids(claimsIn(home));
        api.post(path("db") + "/cancel", "").expect(202);
        awaitBound(home, 0);

        api.put(path("db") + "?rerun=true", manifest).expect(200);

        assertThat(clustersOf(awaitDone("db"))).containsExactly(home.name());
        assertClaimsStay(home, claims);
    }

    @Test
    void aDrainThatMayMoveAStatefulSetDeletesNoPvc() {
        List<String> claims = startDatabaseThatOwnsItsPvc("failover: true");

        drain(east, "db");

        eventually().until(() -> names(east, StatefulSet.class).isEmpty());
        awaitBound(east, 0);
        assertThat(readyPods(west, "db")).hasSize(1);
        assertClaimsStay(east, claims);
    }

    /** Returns the UID of the PVC {@code data}, which a Job has filled. */
    private List<String> leaveDataInEast() {
        placeAtOnceIn(east, "prepare", preferring(east, withClaim(job("prepare", "1"))));
        finish(east, "prepare", 0);
        awaitDone("prepare");
        return uids(claimsIn(east));
    }

    private List<String> startDatabaseThatOwnsItsPvc(String placementFields) {
        rollOut(
                "db",
                statefulSet("db", "Delete") + placement("prefer: [{matchLabels: {site: east}}], " + placementFields));
        eventually()
                .untilAsserted(() -> assertThat(claimsIn(east))
                        .flatExtracting(claim -> claim.getMetadata().getOwnerReferences())
                        .isNotEmpty());
        return uids(claimsIn(east));
    }

    private void assertWaitsFor(String name, String... words) {
        JsonNode decided = eventually()
                .until(
                        () -> workload(name),
                        now -> !now.path("reason").asString("").equals("Queued"));
        assertThat(phaseOf(decided)).as("%s", decided).isEqualTo("Pending");
        assertThat(decided.path("message").asString()).contains(words);
    }

    /** They are there, and the garbage collector has no cause to take them: any owner of theirs exists. */
    private void assertClaimsStay(KubeControlPlane plane, List<String> expected) {
        List<PersistentVolumeClaim> claims = claimsIn(plane);
        assertThat(uids(claims)).as("the PVCs").isNotEmpty().isEqualTo(expected);
        List<String> owners = uids(plane.client()
                .apps()
                .statefulSets()
                .inNamespace(namespace)
                .list()
                .getItems());
        for (PersistentVolumeClaim claim : claims) {
            assertThat(claim.getMetadata().getDeletionTimestamp()).isNull();
            assertThat(claim.getMetadata().getOwnerReferences()).allMatch(owner -> owners.contains(owner.getUid()));
        }
    }

    private List<PersistentVolumeClaim> claimsIn(KubeControlPlane plane) {
        return plane.client()
                .persistentVolumeClaims()
                .inNamespace(namespace)
                .list()
                .getItems();
    }
}
