package dev.federation.server.http.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.http.access.AdmittedRoles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Completes springdoc's operations from {@link ApiOperation}, the access rules and what all routes share. */
final class OperationCompleter {
    private static final Pattern VARIABLE = Pattern.compile("(\\w+)/\\{(\\w+)}");
    private static final Map<String, String> PROBLEMS_OF_EVERY_ROUTE =
            Map.of("401", "Unauthorized", "403", "Forbidden", "422", "Unprocessable", "default", "OtherProblem");

    private final JsonNode shared;

    OperationCompleter(JsonNode shared) {
        this.shared = shared;
    }

    ObjectNode describe(Route route, JsonNode inferred) {
        String home = route.handler()
                .getBeanType()
                .getPackageName()
                .replaceFirst("dev\\.federation\\.server\\.\\w+\\.(\\w+).*", "$1");
        List<String> roles = AdmittedRoles.of(route.method(), route.pathWith("x"));
        ObjectNode operation = YamlTrees.object()
                .put("operationId", route.id())
                .put("summary", route.annotation().summary())
                .put("description", "Roles: " + String.join(", ", roles) + ".");
        operation.putArray("tags").add(lookUp("tags", home));
        roles.forEach(operation.putArray("x-roles")::add);
        List<ObjectNode> parameters = parameters(route, inferred);
        if (!parameters.isEmpty()) {
            operation.putArray("parameters").addAll(parameters);
        }
        if (!route.annotation().body().isEmpty()) {
            operation.set("requestBody", body(route.annotation().body()));
        }
        return operation.set("responses", responses(route.annotation(), inferred.path("responses")));
    }

    private List<ObjectNode> parameters(Route route, JsonNode inferred) {
        Map<String, ObjectNode> named = new TreeMap<>();
        inferred.path("parameters")
                .valueStream()
                .filter(parameter -> !parameter.path("in").asString().equals("path"))
                .forEach(parameter -> named.put(parameter.get("name").asString(), (ObjectNode) parameter));
        Map<String, String> meanings = byKey(route.annotation().reads());
        meanings.keySet().forEach(name -> named.putIfAbsent(name, text(name, "query")));
        named.forEach((name, parameter) -> {
            // springdoc writes an optional parameter as [type, null], but a query has no null.
            ObjectNode schema = parameter.withObjectProperty("schema");
            if (schema.path("type").isArray()) {
                schema.set("type", schema.get("type").get(0));
            }
            String meaning = meanings.getOrDefault(name, "");
            if (meaning.isEmpty()) {
                YamlTrees.patch(parameter, lookUp("parameters", name));
            } else {
                parameter.put("description", meaning);
            }
        });
        Stream<ObjectNode> inPath = VARIABLE.matcher(route.path())
                .results()
                .map(variable -> text(variable.group(2), "path")
                        .put("required", true)
                        .set("description", lookUp("pathParameters", variable.group(1))));
        return Stream.concat(inPath, named.values().stream()).toList();
    }

    private ObjectNode body(String name) {
        return shared.at("/patch/components/requestBodies").has(name)
                ? YamlTrees.reference("requestBodies", name)
                : YamlTrees.object().put("required", true).set("content", content("application/json", name));
    }

    private static ObjectNode responses(ApiOperation annotation, JsonNode inferred) {
        String usual = inferred.propertyNames().iterator().next();
        JsonNode result = annotation.returns().isEmpty()
                ? inferred.get(usual).path("content")
                : content("application/json", annotation.returns());
        Map<String, String> replies = byKey(annotation.replies());
        if (replies.keySet().stream().noneMatch(OperationCompleter::isSuccess)) {
            replies.put(usual, HttpStatus.valueOf(Integer.parseInt(usual)).getReasonPhrase());
        }
        ObjectNode responses = YamlTrees.object();
        PROBLEMS_OF_EVERY_ROUTE.forEach(
                (status, name) -> responses.set(status, YamlTrees.reference("responses", name)));
        replies.forEach((status, meaning) -> {
            ObjectNode response = YamlTrees.object().put("description", meaning);
            if (!isSuccess(status)) {
                response.set("content", content("application/problem+json", "Problem"));
            } else if (result.has("application/json") && !status.equals("204")) {
                response.putObject("content")
                        .set("application/json", result.get("application/json").deepCopy());
            }
            boolean plainNotFound = status.equals("404") && meaning.isEmpty();
            responses.set(status, plainNotFound ? YamlTrees.reference("responses", "NotFound") : response);
        });
        return YamlTrees.sorted(responses);
    }

    private JsonNode lookUp(String section, String name) {
        assertThat(shared.get(section).propertyNames())
                .as("the %s of src/test/resources/openapi/shared.yaml", section)
                .contains(name);
        return shared.get(section).get(name);
    }

    private static boolean isSuccess(String status) {
        return Integer.parseInt(status) < 400;
    }

    /** Reads entries of the form {@code key} or {@code key: text}. */
    private static Map<String, String> byKey(String[] entries) {
        return Stream.of(entries)
                .map(entry -> entry.split(": ", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts.length > 1 ? parts[1] : ""));
    }

    private static ObjectNode text(String name, String in) {
        return YamlTrees.object()
                .put("name", name)
                .put("in", in)
                .set("schema", YamlTrees.object().put("type", "string"));
    }

    private static ObjectNode content(String mediaType, String schema) {
        return YamlTrees.object()
                .set(mediaType, YamlTrees.object().set("schema", YamlTrees.reference("schemas", schema)));
    }
}
