package dev.federation.server.http.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.Yaml;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

@Timeout(120)
class AuditIT {
    private static final String NOWHERE = "?clusterSelector=no=where";

    private final RunningServer server = RunningServer.shared();
    private final Curl admin = new Curl(server);
    private final JdbcClient sql = server.bean(JdbcClient.class);

    @Test
    void changesAndRefusalsLeaveOneEntryEachAndQuestionsNone() {
        JsonNode token = server.issueToken("{\"role\": \"submitter\", \"namespaces\": [\"audited\"]}");
        String id = token.path("id").asString();
        String secret = token.path("token").asString();
        Curl user = new Curl(server, secret);
        String workloads = "/namespaces/audited/workloads";

        user.post(workloads + NOWHERE, Yaml.bundle(Yaml.pod("p", 1), Yaml.configMap("c", "a-marker")));
        user.get(workloads);
        user.post("/namespaces/audited/explain", Yaml.pod("p", 1));
        user.post(workloads + "/p/cancel", "");
        user.delete(workloads + "/p?force=true");
        user.post(workloads + "/absent/cancel", "");
        user.put(workloads + "/p?access_token=" + secret, "kind: a-marker");
        user.put("/clusters/audited", "{}");
        user.get("/audit");
        user.delete("/tokens/" + secret);
        admin.delete("/tokens/" + id);
        user.delete(workloads + "/p");

        Curl.Reply trail = admin.get("/audit?subject=token+" + id);
        assertThat(lines(trail))
                .containsExactly(
                        "Refused 403 DELETE /api/v1/tokens/(hidden) (hidden)",
                        "Refused 403 GET /api/v1/audit",
                        "Refused 403 PUT /api/v1/clusters/audited audited",
                        "Refused 422 PUT /api/v1" + workloads + "/p p",
                        "Refused 404 POST /api/v1" + workloads + "/absent/cancel absent",
                        "Done DELETE /api/v1" + workloads + "/p?force=true p",
                        "Done POST /api/v1" + workloads + "/p/cancel p",
                        "Done POST /api/v1" + workloads + NOWHERE + " p");
        assertThat(trail.body().toString()).doesNotContain(secret, "a-marker");
        assertThat(Stream.of("/items/3/role", "/items/3/address", "/items/3/namespace")
                        .map(trail::text))
                .containsExactly("submitter", "127.0.0.1", "audited");
        assertThat(lines(admin.get("/audit?name=" + id)))
                .containsExactly("Done DELETE /api/v1/tokens/" + id + " " + id, "Done POST /api/v1/tokens " + id);
    }

    /** A row's xmin is the transaction that wrote it. */
    @Test
    void aSubmissionAndItsEntryAreOneTransaction() {
        admin.put("/namespaces/audited-once/workloads/p" + NOWHERE, Yaml.pod("p", 1));

        assertThat(sql.sql("select xmin::text from audit_entry where namespace = 'audited-once'")
                        .query(String.class)
                        .list())
                .isEqualTo(sql.sql("""
                                select m.xmin::text from workload_manifest m join workload w on w.id = m.workload
                                where w.namespace = 'audited-once'""").query(String.class).list())
                .hasSize(1);
        admin.delete("/namespaces/audited-once/workloads/p");
    }

    @Test
    void theTrailIsFilteredAndPagedNewestFirst() {
        Instant before = Instant.now().minusSeconds(1);
        admin.put("/clusters/audited-pages", "{}");
        admin.put("/clusters/audited-pages", "{\"wieght\": 1}");
        admin.delete("/clusters/audited-pages");
        String all = "/audit?name=audited-pages";

        Curl.Reply first = admin.get(all + "&outcome=Done&limit=1");
        Curl.Reply second = admin.get(all + "&outcome=Done&limit=1&continue=" + first.text("/continue"));

        assertThat(first.each("method")).containsExactly("DELETE");
        assertThat(second.each("method")).containsExactly("PUT");
        assertThat(second.body().has("continue")).isFalse();
        assertThat(admin.get(all + "&since=" + before).each("method")).hasSize(3);
        assertThat(admin.get(all + "&until=" + before).each("method")).isEmpty();
        assertThat(admin.get("/audit?since=yesterday").text("/detail")).startsWith("since must be a time");
        assertThat(admin.get("/audit?outcome=Fine").text("/detail")).startsWith("outcome must be Done");
    }

    @Test
    void aRouteThatDoesNotExistYetIsAuditedUnaskedAndOldEntriesGo() {
        admin.post("/namespaces/audited-old/novelties/x", "");
        admin.post("/namespaces/audited-old/novelties/y", "");
        Awaitility.await()
                .until(() -> sql.sql("select 1 from audit_entry where namespace = 'audited-old'")
                                .query()
                                .singleColumn()
                                .size()
                        == 2);
        sql.sql("""
                update audit_entry set time = now() - interval '1 day' * case name when 'x' then 91 else 89 end
                where namespace = 'audited-old'""").update();

        server.bean(AuditTrail.class).deleteExpired();

        assertThat(admin.get("/audit?namespace=audited-old").each("name")).containsExactly("y");
    }

    @Test
    void aServerThatIsNotActiveDeletesNothing() {
        try (RunningServer own = RunningServer.start()) {
            assertThat(new Curl(own).put("/clusters/east", "{}").status()).isEqualTo(201);
            own.bean(Lease.class).resign();
            JdbcClient jdbc = own.database().jdbc();
            jdbc.sql("update audit_entry set time = now() - interval '91 days'").update();

            own.bean(AuditTrail.class).deleteExpired();

            assertThat(jdbc.sql("select count(*) from audit_entry")
                            .query(Integer.class)
                            .single())
                    .isOne();
        }
    }

    private static List<String> lines(Curl.Reply page) {
        return page.body()
                .path("items")
                .valueStream()
                .map(entry -> String.join(
                        " ",
                        Stream.of("outcome", "status", "method", "path", "name")
                                .filter(entry::has)
                                .map(field -> entry.path(field).asString())
                                .toList()))
                .toList();
    }
}
