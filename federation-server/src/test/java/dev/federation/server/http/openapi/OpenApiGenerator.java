package dev.federation.server.http.openapi;

import dev.federation.api.json.Json;
import dev.federation.api.model.placement.StrategyName;
import dev.federation.server.support.RunningServer;
import io.swagger.v3.core.jackson.ModelResolver;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Generates the description from a server that has springdoc. */
final class OpenApiGenerator {
    private static final String SCHEMAS = "#/components/schemas/";

    private OpenApiGenerator() {}

    static JsonNode generate(RunningServer server, List<Route> routes) throws IOException {
        // A generated client then has one type for each enum.
        ModelResolver.enumsAsRef = true;
        JsonNode inferred = Json.MAPPER.readTree(server.client(server.adminToken())
                .get()
                .uri("/v3/api-docs")
                .exchange()
                .expectStatus()
                .isOk()
                .expectBody(String.class)
                .returnResult()
                .getResponseBody());
        JsonNode shared = YamlTrees.fromYaml(
                new ClassPathResource("openapi/shared.yaml").getContentAsString(StandardCharsets.UTF_8));
        ObjectNode schemas = (ObjectNode) inferred.at("/components/schemas");
        schemas.putObject("StrategyName")
                .put("type", "string")
                .set("enum", Json.MAPPER.valueToTree(StrategyName.values()));

        ObjectNode document = YamlTrees.object().put("openapi", "3.1.0");
        List.of("info", "servers", "tags", "security").forEach(key -> document.set(key, shared.at("/patch/" + key)));
        OperationCompleter operations = new OperationCompleter(shared);
        for (Route route : routes) {
            RecordSchemas.complete(
                    ResolvableType.forMethodReturnType(route.handler().getMethod()), schemas);
            document.withObjectProperty("paths")
                    .withObjectProperty(route.path())
                    .set(route.verb(), operations.describe(route, route.operationIn(inferred)));
        }
        document.putObject("components").set("schemas", schemas);
        return withUsedSchemas(YamlTrees.patch(withPublicNames(document), shared.get("patch")));
    }

    /** {@code TokenView} becomes {@code Token}, and {@code PageTokenView} becomes {@code TokenPage}. */
    private static ObjectNode withPublicNames(ObjectNode document) {
        return (ObjectNode) Json.MAPPER.readTree(document.toString()
                .replaceAll("(?<=[\"/])([A-Z]\\w+)View(?=\")", "$1")
                .replaceAll("(?<=[\"/])Page([A-Z]\\w+)(?=\")", "$1Page")
                .replace(SCHEMAS + "JsonNode", SCHEMAS + "KubernetesObject"));
    }

    private static ObjectNode withUsedSchemas(ObjectNode document) {
        ObjectNode components = document.withObjectProperty("components");
        JsonNode all = components.remove("schemas");
        ObjectNode used = YamlTrees.object();
        collect(document, all, used);
        components.set("schemas", YamlTrees.sorted(used));
        return document;
    }

    private static void collect(JsonNode from, JsonNode all, ObjectNode used) {
        for (String reference : from.findValuesAsString("$ref")) {
            String name = reference.replace(SCHEMAS, "");
            if (reference.startsWith(SCHEMAS) && !used.has(name)) {
                used.set(name, all.required(name));
                collect(all.get(name), all, used);
            }
        }
    }
}
