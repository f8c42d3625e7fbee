package dev.federation.server.feature.workload.storage;

import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;

@Timeout(120)
class TombstonesIT {
    private static final String WORKLOADS = "/namespaces/ci/workloads";
    private static final String WATCH = WORKLOADS + "?watch=true";

    private final RunningServer server = RunningServer.start();
    private final Curl api = new Curl(server);
    private final JdbcClient jdbc = server.database().jdbc();

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void aNameWhoseTombstoneHasExpiredGetsNoRevisionNumberTwice() {
        api.put("/namespaces/ci/checks/ok", "{\"type\": \"external\"}");
        submit("old", 1);
        submit("old", 2);
        submit("recent", 1);
        api.delete(WORKLOADS + "/old");
        api.delete(WORKLOADS + "/recent");

        expire("old");

        assertThat(tombstones()).containsExactly("recent");
        assertThat(approve("old", 1)).isEqualTo(409);
        assertThat(submit("old", 1)).isEqualTo(3);
        assertThat(List.of(approve("old", 1), approve("old", 2), approve("old", 3)))
                .containsExactly(409, 409, 200);
        assertThat(submit("recent", 1)).isEqualTo(2);
        assertThat(submit("new", 1)).isEqualTo(1);

        api.delete(WORKLOADS + "/old");
        expire("old");
        assertThat(submit("old", 1)).isEqualTo(4);
    }

    @Test
    void aWatchCannotResumeFromBeforeAForgottenDeletionAndVersionsGoOn() {
        submit("old", 1, "");
        long before = jdbc.sql("select version from workload").query(Long.class).single();
        api.delete(WORKLOADS + "/old");
        long deletion = jdbc.sql("select version from workload_tombstone")
                .query(Long.class)
                .single();

        expire("old");
        server.restart();
        submit("new", 1, "");

        assertThat(api.with("Last-Event-ID", Long.toString(before)).get(WATCH).status())
                .isEqualTo(410);
        try (Stream<String> lines = api.lines(WATCH, Long.toString(deletion))) {
            assertThat(lines.filter(line -> line.startsWith("data:")).findFirst())
                    .get()
                    .asString()
                    .contains("\"new\"");
        }
    }

    private int submit(String name, int cpus) {
        return submit(name, cpus, "?check=ok");
    }

    private int submit(String name, int cpus, String query) {
        return api.put(WORKLOADS + "/" + name + query, pod(name, cpus))
                .body()
                .get("revision")
                .asInt();
    }

    private int approve(String name, int revision) {
        return api.put(
                        WORKLOADS + "/" + name + "/checks/ok",
                        "{\"revision\": %d, \"outcome\": \"Passed\"}".formatted(revision))
                .status();
    }

    /** Makes the tombstone older than the default retention, and waits until it is deleted. */
    private void expire(String name) {
        assertThat(jdbc.sql("update workload_tombstone set deleted_at = now() - interval '8 days' where name = ?")
                        .param(name)
                        .update())
                .isOne();
        await().atMost(Duration.ofSeconds(30)).until(() -> !tombstones().contains(name));
    }

    private List<String> tombstones() {
        return jdbc.sql("select name from workload_tombstone")
                .query(String.class)
                .list();
    }
}
