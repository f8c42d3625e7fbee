package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.claim;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.statefulSet;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.facts.VolumeFact;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FollowingClaimsTest {
    private static final String BACKUP = job("backup", 1, 1);
    private static final String MOUNT = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
    private static final StorageClassFact DELAYED =
            new StorageClassFact("standard", true, true, NodeSelector.ANY, true, 0);
    private static final String DB = statefulSet("db", true);

    private final Story story = new Story();
    private final ScriptedMember a = join("a");
    private final ScriptedMember b = join("b");

    @Test
    void aFinishedDuplicateIsUpdatedInTheClusterThatHasNotCleanedItUpYet() {
        story.submit("p", Yaml.withSpec(Yaml.pod("p", 1), MOUNT), claim("data"), placement("replicas: Duplicated"));
        a.completes("p");
        b.completes("p");
        int inA = a.delegation("p").attempt().number();
        story.turn(plane -> plane.workloads().apply(story.state("p").id(), new Event.LogsStored(inA)));
        story.pass(Duration.ofHours(1));
        a.ends("p", Report.Ending.REMOVED);

        story.submit("p", Yaml.withSpec(Yaml.pod("p", 2), MOUNT), claim("data"));

        assertThat(story.revisions("p")).isEqualTo("b@2");
    }

    @Test
    void aStatefulSetThatNeverHadAReplicaIsNotTiedToItsCluster() {
        String none = DB.replace("replicas: 1", "replicas: 0");
        story.submit("db", none);
        a.completes("db");
        story.cancel("db", null);
        a.ends("db", Report.Ending.REMOVED);
        story.confine(Story.key("db").namespace(), "federation.dev/cluster=b");

        story.rerun("db", none);

        assertThat(story.revisions("db")).isEqualTo("b@2");
    }

    @Test
    void aBundleGoesWhereItsPvcExistsUnlessItSaysOtherwise() {
        b.add(volume(), bound("data"));

        story.submit("backup", BACKUP, claim("data"));
        story.submit("fresh", job("fresh", 1, 1), claim("data"), placement("followClaims: false"));

        assertThat(story.where("backup")).isEqualTo("b");
        assertThat(story.where("fresh")).isEqualTo("a");
    }

    @Test
    void aStatefulSetGoesToThePvcsOfItsTemplatesAndOfNoOthers() {
        a.add(volume(), bound("data-db-replica-0"));
        b.add(volume(), bound("data-db-0"));

        story.submit("db", DB);

        assertThat(story.where("db")).isEqualTo("b");
    }

    @Test
    void aPvcThatWasOnlyJustOrderedCountsToo() {
        story.submit("first", job("first", 1, 1), claim("data"));
        story.submit("second", job("second", 1, 1), claim("data"));

        assertThat(story.where("second")).isEqualTo(story.where("first")).isEqualTo("a");
    }

    @Test
    void aCheckJobThatRanElsewhereDoesNotDrawItAwayFromAPvcThatAppearedMeanwhile() {
        story.define("scan", CheckType.JOB, false, "");
        story.submit("backup", BACKUP, claim("data"), placement("checks: [scan]"));
        story.runJob(Permits.requests(story.state("backup")).get(0), "scan", job("scan", 1, 1));
        b.add(volume(), bound("data"));
        a.completes("scan");

        assertThat(story.view("backup").message()).contains("a: PVC data is in b");
        b.remove(bound("data"));
        assertThat(story.where("backup")).isEqualTo("a");
    }

    @Test
    void itWaitsForThatClusterUntilThePvcIsGone() {
        b.add(volume(), bound("data"));
        story.register("b", Map.of(), List.of(), true);

        assertThat(story.submit("backup", BACKUP, claim("data")).message())
                .contains("b: Cluster is cordoned", "a: PVC data is in b");
        assertThat(story.submit("other", job("other", 1, 1), claim("other")).phase())
                .isEqualTo(Phase.PLACED);
        b.remove(bound("data"));
        assertThat(story.where("backup")).isEqualTo("a");
    }

    @Test
    void aClusterThatCannotBeSeenStillHasItsData() {
        b.add(volume(), bound("data-db-0"));
        b.disconnect();

        assertThat(story.submit("db", DB).phase()).isEqualTo(Phase.PENDING);
    }

    @Test
    void anUpdateThatNamesAnotherClustersPvcWaits() {
        story.submit("web", deployment("web", 1, 1));
        a.completes("web");
        b.add(volume(), bound("data"));

        assertThat(story.submit("web", deployment("web", 1, 1), claim("data")).message())
                .contains("PVC data is in b");
        assertThat(story.revisions("web")).isEqualTo("a@1");
    }

    @Test
    void aDatabaseWithAVolumeInTwoClustersIsNotLeftToChance() {
        a.add(volume(), bound("data-db-0"));
        b.add(volume(), bound("data-db-0"));

        assertThat(story.submit("db", DB).message()).contains("PVC data-db-* is in a and b", "clusterSelector");
        story.submit("db", DB, placement("clusterSelector: {matchLabels: {federation.dev/cluster: b}}"));
        assertThat(story.where("db")).isEqualTo("b");
    }

    @Test
    void aForcedMoveLeavesThePvcsBehindAndARerunStaysWithTheNewOnes() {
        story.submit("db", DB);
        a.add(volume(), bound("data-db-0"));
        a.completes("db");

        story.turn(plane -> plane.rescheduler().reschedule(Story.key("db"), true));
        assertThat(a.received(ServerMessage.Remove.class))
                .extracting(ServerMessage.Remove::cause)
                .containsExactly(ServerMessage.Remove.Cause.STOPPED);
        a.ends("db", Report.Ending.REMOVED);
        assertThat(story.where("db")).isEqualTo("b");

        b.add(volume(), bound("data-db-0"));
        b.completes("db");
        story.pass(Duration.ofMinutes(1));
        story.cancel("db", null);
        b.ends("db", Report.Ending.REMOVED);
        story.rerun("db", DB);
        assertThat(story.revisions("db")).isEqualTo("b@2");
    }

    @Test
    void aBundleThatOnlyMountsAPvcGoesToItsVolumeAndNotToAnEmptyLeftover() {
        a.add(DELAYED, new ClaimFact("ci/data", spec(""), ClaimFact.State.UNBOUND, ""));
        b.add(volume(), bound("data"));

        story.submit("backup", withSpec(BACKUP, MOUNT));

        assertThat(story.where("backup")).isEqualTo("b");
    }

    @Test
    void aServiceThatOnlyMountsAPvcTakesAnyClusterThatHasItBound() {
        a.add(volume(), bound("data"));
        b.add(volume(), bound("data"));

        assertThat(story.submit("web", withSpec(deployment("web", 1, 1), MOUNT)).phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void podsKeepTheirRoomWhileTheirPvcIsKnownAsBoundAndItsVolumeIsNotKnownYet() {
        b.add(DELAYED, new ClaimFact("ci/data", spec(""), ClaimFact.State.UNBOUND, ""));
        story.submit("backup", withSpec(BACKUP, MOUNT));
        assertThat(story.cluster("b").held()).containsEntry("cpu", "1");

        b.add(bound("data"));

        assertThat(story.cluster("b").held()).containsEntry("cpu", "1");
    }

    @Test
    void aJobGoesToTheVolumeOfTheStatefulSetThatRunsAndNotToTheOneThatItLeft() {
        story.submit("db", DB);
        a.add(volume(), bound("data-db-0"));
        a.completes("db");
        story.turn(plane -> plane.rescheduler().reschedule(Story.key("db"), true));
        a.ends("db", Report.Ending.REMOVED);
        b.add(volume(), bound("data-db-0"));
        b.completes("db");

        story.submit("backup", BACKUP, claim("data-db-0"));
        story.submit(
                "export",
                withSpec(
                        job("export", 1, 1), "volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]"));

        assertThat(List.of(story.where("backup"), story.where("export"))).containsOnly("b");
    }

    @Test
    void aBundleThatIsSentAgainGoesToTheObjectsThatItKept() {
        String[] bundle = {
            deployment("web", 1, 1), Yaml.annotated(Yaml.configMap("state", "1"), "helm.sh/resource-policy", "keep")
        };
        story.submit("web", bundle);
        a.completes("web");
        story.delete("web", false);
        a.ends("web", Report.Ending.REMOVED);

        story.submit("web", bundle);

        assertThat(story.where("web")).isEqualTo("a");
    }

    @Test
    void aDuplicatedUpdateThatSelectsOnlyOtherClustersWaitsUnlessItMayStartEmpty() {
        story.submit("db", DB);
        a.add(volume(), bound("data-db-0"));
        a.completes("db");
        String inB = "replicas: Duplicated, clusterSelector: {matchLabels: {federation.dev/cluster: b}}";

        assertThat(story.submit("db", DB, placement(inB)).message()).contains("b: PVC data-db-* is in a");
        assertThat(story.revisions("db")).isEqualTo("a@1");
        story.submit("db", DB, placement(inB + ", followClaims: false"));
        assertThat(story.revisions("db")).isEqualTo("a@1 b@3");
    }

    private ScriptedMember join(String name) {
        ScriptedMember member = story.join(name, 8);
        member.add(new StorageClassFact("standard", false, true, NodeSelector.ANY, true, 0));
        return member;
    }

    private static ClaimSpec spec(String volume) {
        return new ClaimSpec(
                "standard", 1L << 30, Set.of("ReadWriteOnce"), "Filesystem", LabelSelector.EVERYTHING, volume);
    }

    private static ClaimFact bound(String name) {
        return new ClaimFact("ci/" + name, spec("pv"), ClaimFact.State.BOUND, "");
    }

    private static VolumeFact volume() {
        return new VolumeFact("pv", Map.of(), spec(""), NodeSelector.ANY, "", false);
    }
}
