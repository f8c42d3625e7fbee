package dev.federation.server.http.access;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.ProbeRoutes;
import dev.federation.server.support.RunningServer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.test.json.JsonCompareMode;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.reactive.result.method.RequestMappingInfo;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

@ExtendWith(NoBlocking.class)
class RouteAccessIT {
    private static final RunningServer SERVER = ProbeRoutes.server();
    private static final Map<Role, String> TOKENS = new EnumMap<>(Role.class);
    private static final String TABLE = """
            GET    | /whoami                                 | admin submitter approver viewer agent extender
            GET    | /audit                                  | admin
            POST   | /tokens                                 | admin
            GET    | /tokens                                 | admin
            GET    | /tokens/x                               | admin
            DELETE | /tokens/x                               | admin
            GET    | /setup                                  | admin
            POST   | /setup                                  | admin
            POST   | /setup/diff                             | admin
            GET    | /clusters                               | admin submitter approver viewer
            GET    | /clusters/x                             | admin submitter approver viewer
            PUT    | /clusters/x                             | admin
            DELETE | /clusters/x                             | admin
            PUT    | /clusters/x/snapshot                    | admin
            POST   | /clusters/x/drain                       | admin
            GET    | /clusters/x/strays                      | admin
            DELETE | /clusters/x/strays                      | admin
            GET    | /namespaces                             | admin submitter approver viewer
            PUT    | /namespaces/mine                        | admin
            GET    | /namespaces/mine                        | admin submitter approver viewer
            PUT    | /namespaces/mine/checks/x               | admin
            DELETE | /namespaces/mine/checks/x               | admin
            GET    | /namespaces/mine/checks/x               | admin submitter approver viewer
            GET    | /namespaces/mine/checks                 | admin submitter approver viewer
            POST   | /namespaces/mine/explain                | admin submitter
            GET    | /workloads                              | admin submitter approver viewer
            GET    | /namespaces/mine/workloads              | admin submitter approver viewer
            POST   | /namespaces/mine/workloads              | admin submitter
            PUT    | /namespaces/mine/workloads/x            | admin submitter
            GET    | /namespaces/mine/workloads/x            | admin submitter approver viewer
            DELETE | /namespaces/mine/workloads/x            | admin submitter
            POST   | /namespaces/mine/workloads/x/cancel     | admin submitter
            POST   | /namespaces/mine/workloads/x/reschedule | admin submitter
            POST   | /namespaces/mine/workloads/x/resume     | admin submitter
            POST   | /namespaces/mine/workloads/x/rollback   | admin submitter
            GET    | /namespaces/mine/workloads/x/revisions  | admin submitter approver viewer
            GET    | /namespaces/mine/workloads/x/wait       | admin submitter approver viewer
            GET    | /namespaces/mine/workloads/x/logs       | admin submitter approver viewer
            GET    | /namespaces/mine/workloads/x/events     | admin submitter approver viewer
            GET    | /namespaces/mine/workloads/x/explain    | admin submitter approver viewer
            PUT    | /namespaces/mine/workloads/x/checks/y   | admin approver
            POST   | /extender/filter                        | admin extender
            GET    | /agent                                  | agent
            """;

    /** These routes take no API token. A callback has a token of its own. */
    private static final Set<String> OPEN = Set.of(
            "GET /api/openapi.yaml",
            "GET /api/openapi.json",
            "GET /api/docs",
            "GET /api/docs/{file}",
            "POST /api/v1/callbacks/{id}");

    @BeforeAll
    static void issueATokenForEachRole() {
        for (Role role : Role.values()) {
            String scope = role.isNamespaced() ? ", \"namespaces\": [\"mine\"]" : "";
            String cluster = role == Role.AGENT ? ", \"cluster\": \"known-east\"" : "";
            TOKENS.put(role, token("{\"role\": \"" + role + "\"" + scope + cluster + "}"));
        }
    }

    /** The unknown parameter keeps a permitted request from changing anything. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = TABLE)
    void eachRouteAdmitsItsRolesInTheirNamespacesAndNobodyElse(String method, String path, String admitted) {
        expectProblem(call(null, method, path), 401, "a token is needed");
        expectProblem(call("fed_unknown", method, path), 401, "unknown");
        TOKENS.forEach((role, token) -> {
            if (!admitted.contains(role.toString())) {
                expectProblem(call(token, method, path), 403, "this token's role is " + role);
                return;
            }
            expectAdmitted(call(token, method, path));
            if (path.contains("/mine")) {
                WebTestClient.ResponseSpec elsewhere = call(token, method, path.replace("/mine", "/mine-not"));
                if (role == Role.ADMIN) {
                    expectAdmitted(elsewhere);
                } else {
                    expectProblem(elsewhere, 403, "not for the namespace \"mine-not\"");
                }
            }
        });
    }

    @Test
    void theTableHasEveryRouteThatTakesAToken() {
        List<String> walked = TABLE.lines()
                .map(row -> row.split(" *\\| *"))
                .map(cells -> cells[0] + " /api/v1" + cells[1].replaceAll("/(mine|x|y)\\b", "/*"))
                .toList();
        List<String> served = SERVER
                .bean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
                .getHandlerMethods()
                .keySet()
                .stream()
                .flatMap(RouteAccessIT::routes)
                .filter(route -> !route.contains(" /probe/"))
                .toList();

        assertThat(served).containsAll(OPEN);
        assertThat(walked)
                .containsAll(served.stream()
                        .filter(route -> !OPEN.contains(route))
                        .map(route -> route.replaceAll("\\{\\w+}", "*"))
                        .toList());
    }

    /** A mapping that names no method serves all of them. */
    private static Stream<String> routes(RequestMappingInfo mapping) {
        Set<RequestMethod> named = mapping.getMethodsCondition().getMethods();
        return (named.isEmpty() ? Stream.of(RequestMethod.values()) : named.stream())
                .flatMap(method ->
                        mapping.getPatternsCondition().getPatterns().stream().map(path -> method + " " + path));
    }

    @Test
    void noRolesTokenAnswersACallback() {
        Stream.concat(TOKENS.values().stream(), Stream.of((String) null))
                .forEach(token -> expectProblem(
                        SERVER.client(token)
                                .post()
                                .uri("/api/v1/callbacks/" + UUID.randomUUID())
                                .bodyValue("{\"outcome\": \"Passed\"}")
                                .exchange(),
                        401));
    }

    @Test
    void whoamiTellsACallerWhatItsTokenIsGoodFor() {
        JsonNode issued =
                SERVER.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"b\", \"a\"], \"expiresIn\": \"1h\"}");
        expectWhoami(
                issued.path("token").asString(), """
                {"subject": "token %s", "role": "viewer", "namespaces": ["a", "b"], "expiresAt": %s}
                """.formatted(issued.path("id").asString(), issued.path("expiresAt")));
        expectWhoami(SERVER.adminToken(), """
                {"subject": "token admin-token", "role": "admin", "namespaces": ["*"]}
                """);
    }

    private static void expectWhoami(String token, String json) {
        SERVER.client(token).get().uri("/api/v1/whoami").exchange().expectBody().json(json, JsonCompareMode.STRICT);
    }

    @Test
    void aStarMeansEveryNamespaceButNoFurtherRight() {
        String viewer = token("{\"role\": \"viewer\", \"namespaces\": [\"*\"]}");
        expectAdmitted(call(viewer, "GET", "/namespaces/any/workloads"));
        expectProblem(call(viewer, "POST", "/namespaces/any/workloads"), 403);
    }

    @Test
    void aRouteThatNoRuleNamesIsClosedToAllButAdmins() {
        expectProblem(
                SERVER.client(TOKENS.get(Role.SUBMITTER))
                        .get()
                        .uri("/probe/conflict")
                        .exchange(),
                404,
                "no route");
        expectProblem(
                call(TOKENS.get(Role.SUBMITTER), "PATCH", "/namespaces/mine/workloads/x"), 405, "DELETE, GET, PUT");
        expectProblem(SERVER.client(null).get().uri("/probe/conflict").exchange(), 401);
    }

    @Test
    void onlyTheExtenderTakesATokenAsAPassword() {
        expectAdmitted(withPassword("/api/v1/extender/filter", TOKENS.get(Role.EXTENDER)));
        withPassword("/api/v1/extender/filter", "wrong")
                .expectBody()
                .jsonPath("$.Error")
                .value(error -> assertThat(error).asString().contains("unknown"));
        expectProblem(withPassword("/api/v1/tokens", TOKENS.get(Role.ADMIN)), 401, "Bearer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/actuator/health/readiness", "/actuator/health/liveness", "/actuator/prometheus"})
    void healthAndMetricsAreOpenOnTheManagementPortAndAbsentFromTheOther(String path) {
        SERVER.client(null)
                .get()
                .uri(SERVER.managementUrl() + path)
                .exchange()
                .expectStatus()
                .isOk();
        expectProblem(SERVER.client(SERVER.adminToken()).get().uri(path).exchange(), 404);
    }

    private static void expectAdmitted(WebTestClient.ResponseSpec reply) {
        reply.expectStatus()
                .value(status -> assertThat(status).isNotIn(401, 403).isLessThan(500))
                .expectBody();
    }

    private static WebTestClient.ResponseSpec call(String token, String method, String path) {
        return SERVER.client(token)
                .method(HttpMethod.valueOf(method))
                .uri("/api/v1" + path + "?stray")
                .exchange();
    }

    private static WebTestClient.ResponseSpec withPassword(String path, String password) {
        return SERVER.client(null)
                .post()
                .uri(path)
                .headers(headers -> headers.setBasicAuth("anyone", password))
                .exchange();
    }

    private static String token(String request) {
        return SERVER.issueToken(request).path("token").asString();
    }
}
