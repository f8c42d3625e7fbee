package dev.federation.server.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.JsonNode;

/** A loopback server for checks to call. Each request stays open until the test answers it. */
public final class Receiver implements AutoCloseable {
    private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
    private final DisposableServer server;
    private volatile boolean unavailable;

    public record Request(String uri, HttpHeaders headers, String body, HttpServerResponse response) {
        public JsonNode json() {
            return Json.MAPPER.readTree(body);
        }

        /** Headers are given as name, value, name, value. */
        public void answer(int status, String text, String... more) {
            response.status(status);
            for (int i = 0; i < more.length; i += 2) {
                response.header(more[i], more[i + 1]);
            }
            response.sendString(Mono.just(text)).then().onErrorComplete().subscribe();
        }

        /** Starts a 200 whose body does not end. */
        public void answerForever(Flux<String> parts) {
            response.sendString(parts.concatWith(Mono.never()))
                    .then()
                    .onErrorComplete()
                    .subscribe();
        }

        public void hangUp() {
            response.withConnection(connection -> connection.channel().close());
        }
    }

    public Receiver() {
        this(plain -> plain);
    }

    public Receiver(UnaryOperator<HttpServer> setUp) {
        server = setUp.apply(HttpServer.create().host("127.0.0.1").port(0))
                .handle((request, response) -> request.receive()
                        .aggregate()
                        .asString()
                        .doOnNext(body -> requests.add(new Request(
                                request.uri(), request.requestHeaders().copy(), body, response)))
                        .then(Mono.defer(
                                () -> unavailable ? response.status(503).send() : Mono.never())))
                .bindNow();
    }

    public int port() {
        return server.port();
    }

    public String host() {
        return "127.0.0.1:" + port();
    }

    public String url() {
        return "http://" + host();
    }

    public Request next() throws InterruptedException {
        Request request = requests.poll(30, TimeUnit.SECONDS);
        assertThat(request).as("a request").isNotNull();
        return request;
    }

    /** From now on every request gets 503. */
    public void refuseEverything() {
        unavailable = true;
    }

    public List<Request> unread() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
