package dev.federation.server.runtime.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.http.limits.RateLimiter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.web.reactive.socket.CloseStatus;
import org.springframework.web.reactive.socket.HandshakeInfo;
import org.springframework.web.reactive.socket.WebSocketMessage;
import org.springframework.web.reactive.socket.WebSocketSession;
import org.springframework.web.reactive.socket.adapter.AbstractWebSocketSession;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A peer that pings without end, and reads nothing. */
class PingsTest {
    private final WebSocketAgentLink link = new WebSocketAgentLink("east", null, null);
    private final AtomicInteger pingsRead = new AtomicInteger();
    private final CompletableFuture<Void> writable = new CompletableFuture<>();
    private final List<String> pongs = new CopyOnWriteArrayList<>();

    private final WebSocketSession session = new EndlessPings();

    @Test
    void pingsAreReadOnlyAsFarAsThePaceAllows() {
        RateLimiter tenMessages = new RateLimiter(1, 10 * 4096 + 100, System.nanoTime());
        Disposable reading = new AgentMessageReader(link, null, null, null, tenMessages, null)
                .read(session)
                .subscribe();

        await().until(() -> !tenMessages.take(0, System.nanoTime()).isZero());
        assertThat(pingsRead.get()).isBetween(11, 15);
        assertThat(link.isOpen()).isTrue();
        reading.dispose();
    }

    @Test
    void pongsDoNotPileUpAndTheLastPingIsAnswered() {
        Disposable writing = link.write(session).subscribe();

        IntStream.rangeClosed(1, 10_000).forEach(i -> link.pinged(bytes(i)));
        writable.complete(null);

        await().until(() -> pongs.contains("10000"));
        assertThat(pongs).hasSizeLessThan(5);
        writing.dispose();
    }

    private static byte[] bytes(int number) {
        return Integer.toString(number).getBytes(StandardCharsets.UTF_8);
    }

    private final class EndlessPings extends AbstractWebSocketSession<String> {
        EndlessPings() {
            super(
                    "socket",
                    "id",
                    new HandshakeInfo(URI.create("ws://127.0.0.1"), new HttpHeaders(), Mono.empty(), null),
                    DefaultDataBufferFactory.sharedInstance);
        }

        @Override
        public Flux<WebSocketMessage> receive() {
            return Flux.generate(
                    sink -> sink.next(pingMessage(buffers -> buffers.wrap(bytes(pingsRead.incrementAndGet())))));
        }

        @Override
        public Mono<Void> send(Publisher<WebSocketMessage> messages) {
            return Mono.fromFuture(writable, true)
                    .thenMany(messages)
                    .doOnNext(pong -> pongs.add(pong.getPayloadAsText()))
                    .then();
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public Mono<Void> close(CloseStatus status) {
            return Mono.empty();
        }

        @Override
        public Mono<CloseStatus> closeStatus() {
            return Mono.never();
        }
    }
}
