package dev.federation.server.support;

import dev.federation.server.FederationServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.test.web.reactive.server.WebTestClient;
import reactor.netty.http.client.HttpClient;
import tools.jackson.databind.JsonNode;

/** The real application in this JVM, on free loopback ports. Properties are written as {@code name=value}. */
public final class RunningServer implements AutoCloseable {
    public static final String ENCRYPTION_KEY = Base64.getEncoder().encodeToString(new byte[32]);

    /** The issuers that the shared server trusts. The second only ever fails. */
    public static final LocalIssuer SHARED_ISSUER = new LocalIssuer();

    public static final LocalIssuer BROKEN_ISSUER = new LocalIssuer();

    private static final String ADMIN_TOKEN = "admin-token-0123456789abcdef";

    private static RunningServer shared;

    private final TestDatabase database;
    private final Map<String, String> properties = new LinkedHashMap<>();
    private ConfigurableApplicationContext context;

    private RunningServer(TestDatabase database, String... extra) {
        this.database = database;
        database.properties().forEach(this::set);
        Stream.of(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "HTTPS_PROXY=",
                        "management.server.port=0",
                        // All tests have one address, and many send wrong tokens.
                        "federation.limits.auth-failures=100000",
                        "federation.admin-token=" + ADMIN_TOKEN,
                        "federation.encryption-key=" + ENCRYPTION_KEY)
                .forEach(this::set);
        Stream.of(extra).forEach(this::set);
        restart();
    }

    /** On a fresh database. */
    public static RunningServer start(String... properties) {
        return start(TestDatabase.fresh(), properties);
    }

    public static RunningServer start(TestDatabase database, String... properties) {
        return new RunningServer(database, properties);
    }

    /** One server for all tests that need no restart. They use names of their own, and never close it. */
    public static synchronized RunningServer shared() {
        if (shared == null) {
            BROKEN_ISSUER.status = 500;
            List<String> settings = new ArrayList<>(List.of(
                    "federation.checks.allowed-hosts=127.0.0.1",
                    "federation.advertise-url=https://federation.test",
                    "springdoc.api-docs.enabled=true"));
            settings.addAll(SHARED_ISSUER.settings(0));
            settings.addAll(BROKEN_ISSUER.settings(1));
            shared = start(settings.toArray(String[]::new));
        }
        return shared;
    }

    /** Stops the server if it runs, and starts it on the same database. The ports change, and so must the clients. */
    public void restart() {
        close();
        SpringApplication application = new SpringApplication(FederationServer.class);
        application.addInitializers((GenericApplicationContext starting) ->
                starting.registerBean(ReactorResourceFactory.class, RunningServer::ownEventLoops));
        context = application.run(
                properties.entrySet().stream().map(entry -> "--" + entry).toArray(String[]::new));
    }

    /** As in {@code http://127.0.0.1:41234}, with no path. */
    public String url() {
        return urlOf("local.server.port");
    }

    public String managementUrl() {
        return urlOf("local.management.port");
    }

    public String adminToken() {
        return properties.get("federation.admin-token");
    }

    public TestDatabase database() {
        return database;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public <T> T bean(String name, Class<T> type) {
        return context.getBean(name, type);
    }

    /** A client for paths such as {@code /api/v1/clusters}. With a null token, it sends none. */
    public WebTestClient client(String token) {
        // No pool: after an early reply such as a 413, it would lend out a connection that is still sending.
        WebTestClient.Builder client = WebTestClient.bindToServer(
                        new ReactorClientHttpConnector(HttpClient.newConnection()))
                .baseUrl(url())
                .responseTimeout(Duration.ofMinutes(1))
                .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(-1));
        return (token == null ? client : client.defaultHeader(HttpHeaders.AUTHORIZATION, "Bearer " + token)).build();
    }

    /** Posts the JSON to {@code /tokens} as the admin, and returns the reply with its {@code id} and {@code token}. */
    public JsonNode issueToken(String json) {
        return client(adminToken())
                .post()
                .uri("/api/v1/tokens")
                .bodyValue(json)
                .exchange()
                .expectStatus()
                .isCreated()
                .expectBody(JsonNode.class)
                .returnResult()
                .getResponseBody();
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
    }

    /** By default a closing server stops the JVM's global event loops, and with them every other server and client. */
    private static ReactorResourceFactory ownEventLoops() {
        ReactorResourceFactory resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false);
        resources.setShutdownQuietPeriod(Duration.ZERO);
        return resources;
    }

    private String urlOf(String portProperty) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty(portProperty);
    }

    private void set(String property) {
        String[] parts = property.split("=", 2);
        properties.put(parts[0], parts[1]);
    }
}
