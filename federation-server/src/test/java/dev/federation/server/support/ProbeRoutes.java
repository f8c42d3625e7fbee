package dev.federation.server.support;

import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.access.KnownClusters;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.RequestBodies;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Routes that stream, wait and fail on demand. Being in no rule, they are open to admins only. */
@RestController
@Profile("probe")
@RequestMapping("/probe")
public class ProbeRoutes {
    private static RunningServer server;

    private final AtomicInteger open = new AtomicInteger();
    private final JdbcTemplate jdbc;

    ProbeRoutes(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** A shared server with these routes, on which the clusters named {@code known-*} count as registered. */
    public static synchronized RunningServer server() {
        if (server == null) {
            server = RunningServer.start("spring.profiles.active=probe");
        }
        return server;
    }

    /** How many streams and long polls are being served. */
    public int open() {
        return open.get();
    }

    @Bean
    @Primary
    KnownClusters probeClusters() {
        return name -> name.startsWith("known-");
    }

    @GetMapping("/events")
    Flux<ServerSentEvent<String>> events(@AuthenticationPrincipal Caller caller) {
        return this.<ServerSentEvent<String>>endless()
                .startWith(ServerSentEvent.builder(caller.subject()).build());
    }

    @GetMapping("/text")
    Flux<String> text() {
        return this.<String>endless().startWith("first line\n");
    }

    @GetMapping(path = "/silent-events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> silentEvents() {
        return endless();
    }

    @GetMapping("/poll")
    Mono<String> poll() {
        return this.<String>endless().next();
    }

    @PutMapping("/echo")
    Mono<byte[]> echo(ServerWebExchange exchange) {
        return RequestBodies.bytes(exchange, 1 << 20);
    }

    @PutMapping("/bundle")
    Mono<Void> bundle(ServerWebExchange exchange) {
        return RequestBodies.bytes(exchange, 2 * BundleReader.MAX_BYTES)
                .map(body -> BundleReader.read(body, "ci", PlacementOverrides.NONE))
                .then();
    }

    @GetMapping("/blocking")
    void blocking() {
        jdbc.execute("select pg_sleep(0.1)");
    }

    @GetMapping("/bug")
    void bug() {
        throw new IllegalStateException("an internal detail");
    }

    @GetMapping("/conflict")
    void conflict() {
        throw ApiProblem.conflict("it is busy").with("revision", 3);
    }

    private <T> Flux<T> endless() {
        return Flux.<T>never().doFirst(open::incrementAndGet).doFinally(signal -> open.decrementAndGet());
    }
}
