package dev.federation.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.cli.ScriptedServerTestBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** History, rollback, drains, and workloads in several clusters. */
class ServiceCommandsTest extends ScriptedServerTestBase {
    private static final String MOVING = """
            {"namespace": "default", "name": "web", "revision": 2, "phase": "Running", "reason": "Moving",
             "replicas": 4, "readyReplicas": 5, "placements": [
               {"cluster": "east", "attempt": 1, "revision": 1, "replicas": 4, "readyReplicas": 4,
                "leaving": "Drained"},
               {"cluster": "west", "attempt": 2, "revision": 2, "replicas": 4, "readyReplicas": 1}]}""";
    private static final String DRAIN = """
            {"name": "east", "cordoned": true, "moving": [{"namespace": "default", "name": "web", "message": "Soon"}],
             "staying": [{"namespace": "default", "name": "build", "message": "It is left to finish"}]}""";
    private static final String CORDONED = "{\"name\": \"east\", \"cordoned\": true}";
    private static final String HISTORY = """
            {"items": [
              {"revision": 1, "createdAt": "2026-01-02T03:04:05.678Z", "manifest": [
                {"kind": "Pod", "spec": {"containers": [{"image": "app:1"}, {"image": "proxy"}]}},
                {"kind": "Placement"}]},
              {"revision": 3, "createdAt": "2026-01-03T00:00:00Z", "latest": true, "rollbackTo": 1,
               "manifest": [{"kind": "ConfigMap"}, {"kind": "Placement"}]}]}""";

    @Test
    void aWorkloadShowsItsTotalsAndWhichCopyIsLeaving() {
        server.reply(200, MOVING).reply(200, MOVING).reply(200, "{\"items\": []}");

        assertThat(fedctl("get", "workload", "web")).isZero();
        assertThat(fedctl("describe", "web")).isZero();

        assertThat(out())
                .containsPattern("web +Running +east\\(leaving\\),west +5/4 ")
                .containsPattern("Ready: +5/4")
                .containsPattern("east +1 +1 +4/4 +Drained")
                .containsPattern("west +2 +2 +1/4 +-");
    }

    @Test
    void explainShowsEachClustersShare() {
        server.reply(200, """
                {"chosen": ["east", "west"], "clusters": [
                  {"name": "east", "state": "Ready", "fits": true, "replicas": 6},
                  {"name": "west", "state": "Ready", "fits": true, "replicas": 2}]}""");

        assertThat(fedctl("explain", "-f", "-")).isZero();

        assertThat(out()).isEqualToNormalizingNewlines("""
                CLUSTER   STATE   FITS   CHOSEN   REPLICAS   MESSAGE
                east      Ready   yes    yes      6
                west      Ready   yes    yes      2
                """);
    }

    @Test
    void historyListsTheRevisions() {
        server.reply(200, HISTORY);

        assertThat(fedctl("history", "web")).isZero();

        assertThat(server.requests).containsExactly("GET " + WORKLOADS + "/web/revisions");
        assertThat(out()).isEqualToNormalizingNewlines("""
                REVISION   CREATED                OBJECTS   IMAGES        MESSAGE
                1          2026-01-02T03:04:05Z   1         app:1,proxy
                3          2026-01-03T00:00:00Z   1         -             the latest; a rollback to revision 1
                """);
    }

    @Test
    void historyShowsOneRevisionsManifestIfThatIsKept() {
        server.reply(200, HISTORY).reply(200, HISTORY);

        assertThat(fedctl("history", "web", "--revision", "3")).isZero();
        assertThat(fedctl("history", "web", "--revision", "2")).isOne();

        assertThat(out().lines()).containsExactly("---", "kind: ConfigMap", "---", "kind: Placement");
        assertThat(err.toString()).contains("revision 2 is not kept; those that are: 1, 3");
    }

    @Test
    void aRollbackNamesItsRevisionAndKeepsItsKeyThroughAnOutage() {
        server.reply(200, workload("Running", "")).reply(503, "{}");
        server.reply(200, workload("Running", ", \"warnings\": [\"nothing changes\"]"));

        assertThat(fedctl("rollback", "build")).isZero();

        assertThat(server.requests("POST")).hasSize(2).containsOnly("POST " + WORKLOADS + "/build/rollback?revision=1");
        assertThat(server.idempotencyKeys).hasSize(2).containsOnly(server.idempotencyKeys.get(0));
        assertThat(err.toString()).contains("warning: nothing changes");
    }

    @Test
    void aRollbackThatWaitsFailsIfItsRolloutHalts() {
        server.reply(200, workload("Running", ""));
        server.reply(424, workload("Running", ", \"reason\": \"ProgressDeadlineExceeded\""));

        assertThat(fedctl("rollback", "build", "--to-revision", "7", "--wait")).isOne();

        assertThat(server.requests.get(0)).endsWith("/build/rollback?revision=7");
        assertThat(out()).contains("ProgressDeadlineExceeded");
    }

    @Test
    void aDrainSaysWhatMovesAndWaitsForThatAlone() {
        server.reply(202, DRAIN).reply(200, "{\"items\": [" + MOVING + "]}").reply(200, CORDONED);
        server.reply(200, "{\"items\": [" + workload("Running", "") + "]}");

        assertThat(fedctl("cluster", "drain", "east", "--wait")).isZero();

        assertThat(server.requests("POST")).containsExactly("POST /api/v1/clusters/east/drain");
        assertThat(server.requests("GET /api/v1/workloads?cluster=east")).hasSize(2);
        assertThat(out()).isEqualToNormalizingNewlines("""
                NAMESPACE   NAME    MOVES   MESSAGE
                default     web     yes     Soon
                default     build   no      It is left to finish
                """);
        assertThat(err.toString().lines())
                .containsExactly(
                        "cluster east is cordoned: 1 moving, 1 staying",
                        "default/web revision 2 is Running on east(leaving),west (Moving)",
                        "cluster east is drained");
    }

    @ParameterizedTest
    @CsvSource({"true, 1 still moving after 0s", "false, cluster east was uncordoned"})
    void aDrainThatDoesNotEndFails(String cordoned, String problem) {
        server.reply(202, DRAIN).reply(200, "{\"items\": [" + MOVING + "]}");
        server.reply(200, CORDONED.replace("true", cordoned));

        assertThat(fedctl("drain", "east", "--timeout", "0s")).isOne();

        assertThat(err.toString()).contains("error: " + problem);
    }
}
