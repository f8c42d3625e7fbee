package dev.federation.server.http.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.ops.settings.HeapBudget;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.support.RawConnections;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** A real server whose 8 MiB of spare heap hold 128 new connections, 64 idle ones and 3 that have stalled. */
@Timeout(60)
class ConnectionLimiterTest {
    private static final HeapBudget BUDGET = new HeapBudget(32 << 20, 1 << 20, 1, 1, 1, 1, 1);
    private static final int CHUNK_BYTES = 64 << 10;

    private final Semaphore begun = new Semaphore(0);
    private final CountDownLatch greedyCutOff = new CountDownLatch(8);
    private DisposableServer server;
    private RawConnections sockets;

    @BeforeEach
    void start() {
        server = new ConnectionLimiter(new LimitSettings(BUDGET, 1, 1, 1, 1, 1, 1, 1))
                .apply(HttpServer.create().host("127.0.0.1").port(0))
                .handle(new ReactorHttpHandlerAdapter(
                        WebHttpHandlerBuilder.webHandler(this::answer).build()))
                .bindNow();
        sockets = new RawConnections(server.port());
    }

    @AfterEach
    void stop() throws IOException {
        sockets.close();
        server.disposeNow();
    }

    @Test
    void silentConnectionsMakeRoomForNewOnesButACountedRequestStays() throws IOException, InterruptedException {
        Socket counted = sockets.open(get("/endless/calm"));
        begun.acquire();
        Socket oldest = sockets.open("");
        openUntil("", () -> RawConnections.hasReply(oldest));

        assertThat(RawConnections.replyHead(sockets.open(get("/")))).startsWith("HTTP/1.1 200");
        assertThat(RawConnections.replyHead(oldest)).startsWith("HTTP/1.1 429");
        assertThat(counted.getInputStream().readNBytes(16 << 20)).hasSize(16 << 20);
    }

    @Test
    void aSchedulersCallIsClosedWithoutAStatus() {
        Socket scheduler = sockets.open("POST /api/v1/extender/filter HTTP/1.1\r\n");
        CompletableFuture<Integer> firstByte = CompletableFuture.supplyAsync(() -> firstByte(scheduler));

        openUntil("GET / HTTP/1.1\r\n", firstByte::isDone);

        assertThat(firstByte.join()).isEqualTo(-1);
    }

    @Test
    void theLongestIdleConnectionIsClosedAndTheLatestIsKept() throws IOException {
        List<Socket> idle = IntStream.range(0, 100)
                .mapToObj(i -> sockets.open(get("/")))
                .peek(RawConnections::replyHead)
                .toList();

        RawConnections.awaitEnd(idle.get(0));
        idle.get(99).getOutputStream().write(get("/").getBytes(StandardCharsets.UTF_8));
        assertThat(RawConnections.replyHead(idle.get(99))).startsWith("HTTP/1.1 200");
    }

    @Test
    void ofThoseWhoDoNotReadTheOneWithTheMostConnectionsLosesThem() throws IOException, InterruptedException {
        Socket calm = sockets.open(get("/endless/calm"));
        IntStream.range(0, 10).forEach(i -> sockets.open(get("/endless/greedy")));

        greedyCutOff.await();

        assertThat(calm.getInputStream().readNBytes(16 << 20)).hasSize(16 << 20);
    }

    @Test
    void requestsThatArePiledUpBehindAnOpenOneCostTheConnection() throws IOException {
        RawConnections.awaitEnd(sockets.open(get("/never/greedy") + get("/").repeat(1000)));
        assertThat(RawConnections.replyHead(sockets.open(get("/")))).startsWith("HTTP/1.1 200");
    }

    /** The server has several event loops, so the connection that was opened first may be counted later than some. */
    private void openUntil(String text, BooleanSupplier done) {
        await().atMost(Duration.ofSeconds(50)).pollInSameThread().until(() -> {
            IntStream.range(0, 20).forEach(i -> sockets.open(text));
            return done.getAsBoolean();
        });
    }

    private static int firstByte(Socket socket) {
        try {
            return socket.getInputStream().read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Mono<Void> answer(ServerWebExchange exchange) {
        String[] path = exchange.getRequest().getPath().value().split("/");
        if (path.length < 3) {
            return Mono.empty();
        }
        ConnectionLimiter.countedFor(path[2], exchange);
        begun.release();
        Flux<byte[]> body = path[1].equals("never")
                ? Flux.never()
                : Mono.just(new byte[CHUNK_BYTES]).repeat();
        return new PacedResponse(exchange.getResponse())
                .writeAndFlushWith(body.map(bytes ->
                        Mono.just(exchange.getResponse().bufferFactory().wrap(bytes))))
                .doFinally(signal -> greedyCutOff.countDown());
    }

    private static String get(String path) {
        return "GET " + path + " HTTP/1.1\r\nHost: test\r\n\r\n";
    }
}
