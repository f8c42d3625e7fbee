package dev.federation.server.http.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.springframework.http.HttpMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

/** One method on one path under {@code /api/v1}. */
record Route(String path, HttpMethod method, String id, ApiOperation annotation, HandlerMethod handler) {
    /** A handler that a parameter selects, as a watch's is, belongs to the route that serves the path without it. */
    static List<Route> of(RequestMappingHandlerMapping mappings) {
        List<Route> routes = new ArrayList<>();
        mappings.getHandlerMethods().forEach((mapping, handler) -> {
            List<String> paths = mapping.getPatternsCondition().getPatterns().stream()
                    .map(Object::toString)
                    .filter(path -> path.startsWith("/api/v1/"))
                    .sorted()
                    .toList();
            if (paths.isEmpty() || !mapping.getParamsCondition().isEmpty()) {
                return;
            }
            ApiOperation annotation = handler.getMethodAnnotation(ApiOperation.class);
            assertThat(annotation).as("@ApiOperation on %s", handler).isNotNull();
            assertThat(annotation.id()).as("the ids of %s", handler).hasSameSizeAs(paths);
            for (String path : paths) {
                String id = annotation.id()[paths.indexOf(path)];
                mapping.getMethodsCondition()
                        .getMethods()
                        .forEach(method -> routes.add(new Route(path, method.asHttpMethod(), id, annotation, handler)));
            }
        });
        routes.sort(Comparator.comparing(Route::path).thenComparing(Route::verb));
        return routes;
    }

    String verb() {
        return method.name().toLowerCase(Locale.ROOT);
    }

    JsonNode operationIn(JsonNode document) {
        return document.path("paths").path(path).path(verb());
    }

    /** The path with this value for every variable. */
    String pathWith(String value) {
        return path.replaceAll("\\{\\w+}", value);
    }
}
