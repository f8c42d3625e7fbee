package dev.federation.server.http.openapi;

import dev.federation.api.json.Json;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.store.database.Blocking;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import reactor.core.publisher.Mono;

/** Serves the OpenAPI description and Swagger UI from the jar. They are seldom asked for, so nothing is cached. */
@RestController
final class DocsRoutes {
    static final String YAML = "/api/openapi.yaml";
    static final String JSON = "/api/openapi.json";
    static final String PAGE = "/api/docs";
    static final String ASSET = PAGE + "/{file}";

    private static final String DESCRIPTION = "openapi/openapi.yaml";
    private static final MediaType SCRIPT = new MediaType("text", "javascript");
    private static final MediaType STYLE = new MediaType("text", "css");

    @FunctionalInterface
    private interface Content {
        byte[] read() throws IOException;
    }

    @GetMapping(YAML)
    Mono<ResponseEntity<byte[]>> yaml() {
        return send(MediaType.APPLICATION_YAML, () -> resource(DESCRIPTION));
    }

    @GetMapping(JSON)
    Mono<ResponseEntity<byte[]>> json() {
        return send(MediaType.APPLICATION_JSON, () -> {
            Object tree = new Yaml(new SafeConstructor(new LoaderOptions()))
                    .load(new String(resource(DESCRIPTION), StandardCharsets.UTF_8));
            return Json.MAPPER.writeValueAsBytes(tree);
        });
    }

    @GetMapping(PAGE)
    Mono<ResponseEntity<byte[]>> page() {
        return send(MediaType.TEXT_HTML, () -> resource("openapi/index.html"));
    }

    @GetMapping(ASSET)
    Mono<ResponseEntity<byte[]>> asset(@PathVariable String file) {
        return switch (file) {
            case "start.js" -> send(SCRIPT, () -> resource("openapi/start.js"));
            case "swagger-ui-bundle.js" -> send(SCRIPT, () -> swaggerUi(file));
            case "swagger-ui.css" -> send(STYLE, () -> swaggerUi(file));
            default -> throw ApiProblem.noRoute(PAGE + "/" + file);
        };
    }

    private static Mono<ResponseEntity<byte[]>> send(MediaType type, Content content) {
        return Blocking.call(() -> {
            try {
                return ResponseEntity.ok()
                        .contentType(new MediaType(type, StandardCharsets.UTF_8))
                        .body(content.read());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static byte[] swaggerUi(String file) throws IOException {
        String version = PropertiesLoaderUtils.loadProperties(
                        new ClassPathResource("META-INF/maven/org.webjars/swagger-ui/pom.properties"))
                .getProperty("version");
        return resource("META-INF/resources/webjars/swagger-ui/" + version + "/" + file);
    }

    private static byte[] resource(String path) throws IOException {
        return new ClassPathResource(path, DocsRoutes.class.getClassLoader()).getContentAsByteArray();
    }
}
