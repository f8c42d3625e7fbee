package dev.federation.server.http.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.federation.api.json.Json;
import dev.federation.server.support.RunningServer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.springframework.http.MediaType;
import org.springframework.test.web.reactive.server.EntityExchangeResult;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Calls operations by their ids, as a generated client would, and checks requests and replies against the description.
 */
final class CheckedCalls {
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    private final RunningServer server;
    private final JsonNode document;
    private final Map<String, Route> routes;

    CheckedCalls(RunningServer server, JsonNode document, List<Route> routes) {
        this.server = server;
        this.document = document;
        this.routes = routes.stream().collect(Collectors.toMap(Route::id, route -> route));
    }

    JsonNode call(int status, String id, String value, String query) {
        return call(status, id, value, query, "");
    }

    /** Every variable of the path gets the same value. A JSON body that the server accepts must fit its schema too. */
    JsonNode call(int status, String id, String value, String query, String body) {
        Route route = routes.get(id);
        JsonNode operation = route.operationIn(document);
        if (status < 400 && body.startsWith("{")) {
            expectFit(id, resolve(operation.get("requestBody")), "application/json", Json.MAPPER.readTree(body));
        }
        EntityExchangeResult<String> reply = server.client(server.adminToken())
                .method(route.method())
                .uri(route.pathWith(value) + query)
                .bodyValue(body)
                .exchange()
                .expectBody(String.class)
                .returnResult();
        assertThat(reply.getStatus().value())
                .as("%s: %s", id, reply.getResponseBody())
                .isEqualTo(status);
        assertThat(operation.get("responses").propertyNames()).as(id).contains(Integer.toString(status));
        JsonNode response = resolve(operation.get("responses").get(Integer.toString(status)));
        MediaType type = reply.getResponseHeaders().getContentType();
        if (type == null) {
            assertThat(response.has("content")).as("%s promises content", id).isFalse();
            return YamlTrees.object();
        }
        String text = Objects.requireNonNullElse(reply.getResponseBody(), "");
        JsonNode content =
                type.getSubtype().endsWith("json") ? Json.MAPPER.readTree(text) : Json.MAPPER.valueToTree(text);
        expectFit(id, response, type.getType() + "/" + type.getSubtype(), content);
        return content;
    }

    JsonNode resolve(JsonNode node) {
        return node.has("$ref")
                ? document.requiredAt(node.get("$ref").asString().substring(1))
                : node;
    }

    private void expectFit(String id, JsonNode message, String mediaType, JsonNode content) {
        assertThat(message.path("content").propertyNames()).as(id).contains(mediaType);
        ObjectNode schema =
                (ObjectNode) message.get("content").get(mediaType).get("schema").deepCopy();
        schema.put("unevaluatedProperties", false).set("components", document.get("components"));
        assertThat(SCHEMAS.getSchema(schema).validate(content))
                .as("%s: %s", id, content)
                .isEmpty();
    }
}
