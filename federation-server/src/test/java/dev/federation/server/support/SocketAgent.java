package dev.federation.server.support;

import static org.awaitility.Awaitility.await;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A scripted agent on a real WebSocket. */
public final class SocketAgent implements WebSocket.Listener, AutoCloseable {
    private static final long PATIENCE_SECONDS = 30;

    /** By token, the last commits that were heard with it, as an agent keeps them across its connections. */
    private static final Map<String, Map<String, Long>> LAST_COMMITS = new ConcurrentHashMap<>();

    private final String token;
    private final BlockingQueue<ServerMessage> received = new LinkedBlockingQueue<>();
    private final StringBuilder partial = new StringBuilder();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final WebSocket socket;
    private volatile CompletableFuture<String> pong = new CompletableFuture<>();
    private volatile String federationId;

    /** Whether it shows an empty cluster to the survey that may come before its orders. */
    private volatile boolean showsNothing;

    private long sequence;

    public SocketAgent(RunningServer server, String token) {
        this(server.url(), token);
    }

    public SocketAgent(String url, String token) {
        this.token = token;
        socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .header("Authorization", "Bearer " + token)
                .buildAsync(URI.create(url.replace("http", "ws") + Protocol.PATH), this)
                .join();
    }

    public static String tokenFor(RunningServer server, String cluster) {
        server.client(server.adminToken())
                .put()
                .uri("/api/v1/clusters/" + cluster)
                .exchange()
                .expectStatus()
                .is2xxSuccessful();
        return server.issueToken("{\"role\": \"agent\", \"cluster\": \"" + cluster + "\"}")
                .get("token")
                .asString();
    }

    /** Registers the cluster and returns once it is Ready, with nodes of these numbers of CPUs. */
    public static SocketAgent join(RunningServer server, String cluster, int... cpus) {
        return new SocketAgent(server, tokenFor(server, cluster)).hello().sync(cpus);
    }

    public SocketAgent hello() {
        showsNothing = !LAST_COMMITS.containsKey(token);
        return hello(LAST_COMMITS.getOrDefault(token, Map.of()));
    }

    /** As an agent that has heard of these commits. The test answers every survey. */
    public SocketAgent hello(Map<String, Long> lastCommits) {
        send(new AgentMessage.Hello(Protocol.VERSION, "test", "uid").knowing(lastCommits));
        next(ServerMessage.Welcome.class);
        return this;
    }

    public SocketAgent sync(int... cpus) {
        send(new AgentMessage.SnapshotChunk(0, false, List.of(TestFacts.MEMBER)));
        send(new AgentMessage.SnapshotChunk(1, true, TestFacts.nodes(cpus)));
        flush();
        return this;
    }

    /** Returns once everything sent so far is committed. */
    public void flush() {
        send(new AgentMessage.Heartbeat(null));
        next(ServerMessage.HeartbeatAck.class);
    }

    public void add(Fact fact) {
        send(new AgentMessage.Delta(++sequence, List.of(fact), List.of(), List.of()));
    }

    public void report(Report... reports) {
        send(new AgentMessage.Delta(++sequence, List.of(), List.of(), List.of(reports)));
        flush();
    }

    /** Reports the delegation's last object, which is a runnable. */
    public void report(Delegation delegation, RunnableStatus.State state, Integer exitCode, String message) {
        Delegation.Item item = delegation.objects().get(delegation.objects().size() - 1);
        RunnableStatus status = new RunnableStatus(
                item.ref(),
                item.digest(),
                state,
                0,
                0,
                message == null ? null : "Error",
                message,
                exitCode,
                List.of(new PodStatus(item.ref().name(), "n0", "Running", exitCode, null)));
        report(new Report.Progress(
                delegation.attempt(), delegation.revision(), true, Report.Start.BOUND, null, List.of(status)));
    }

    public void send(AgentMessage message) {
        sendText(Json.MAPPER.writeValueAsString(message));
    }

    /** For a sender whom the server may hang up on at any moment. Returns whether it was sent. */
    public boolean sendUnlessClosed(AgentMessage message) {
        return socket.sendText(Json.MAPPER.writeValueAsString(message), true)
                .handle((sent, failure) -> failure == null)
                .join();
    }

    public synchronized void sendText(String text) {
        socket.sendText(text, true).join();
    }

    public void sendBinary(byte[] bytes) {
        socket.sendBinary(ByteBuffer.wrap(bytes), true).join();
    }

    /** Returns the payload of the pong. */
    public String ping(String payload) {
        pong = new CompletableFuture<>();
        socket.sendPing(StandardCharsets.UTF_8.encode(payload)).join();
        return pong.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }

    /** Awaits the next request of this type, answers it, and returns it. */
    public <T extends AgentRequest> T answer(Class<T> type, AgentReply reply) {
        ServerMessage.Ask ask = next(ServerMessage.Ask.class, asked -> type.isInstance(asked.request()));
        send(new AgentMessage.Answer(ask.id(), reply));
        return type.cast(ask.request());
    }

    /** Awaits the next message of this type. Those of other types stay for later. */
    public <T extends ServerMessage> T next(Class<T> type) {
        return next(type, message -> true);
    }

    public <T extends ServerMessage> T next(Class<T> type, Predicate<T> wanted) {
        T message = await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(PATIENCE_SECONDS))
                .until(
                        () -> received.stream()
                                .filter(type::isInstance)
                                .map(type::cast)
                                .filter(wanted)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
        received.remove(message);
        return message;
    }

    public List<ServerMessage> unread() {
        return List.copyOf(received);
    }

    public Delegation nextRun() {
        return next(ServerMessage.Run.class).delegation();
    }

    /** Awaits the server's last words, and its hanging up. */
    public String refusal() {
        String reason = next(ServerMessage.Refused.class).reason();
        closed.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
        return reason;
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
        partial.append(data);
        if (last) {
            take(Json.MAPPER.readValue(partial.toString(), ServerMessage.class));
            partial.setLength(0);
        }
        from.request(1);
        return null;
    }

    private void take(ServerMessage message) {
        if (message instanceof ServerMessage.Welcome welcome) {
            federationId = welcome.federationId();
        } else if (message instanceof ServerMessage.HeartbeatAck ack) {
            if (ack.commit() > 0) {
                showsNothing = false;
                LAST_COMMITS.put(token, Map.of(federationId, ack.commit()));
            }
            if (ack.ordersFollow()) {
                return;
            }
        } else if (showsNothing
                && message instanceof ServerMessage.Ask ask
                && ask.request() instanceof AgentRequest.Survey) {
            new Thread(() -> send(new AgentMessage.Answer(ask.id(), new AgentReply.Surveyed(List.of(), List.of()))))
                    .start();
            return;
        }
        received.add(message);
    }

    @Override
    public CompletionStage<?> onPong(WebSocket from, ByteBuffer payload) {
        pong.complete(StandardCharsets.UTF_8.decode(payload).toString());
        from.request(1);
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        closed.complete(null);
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        closed.complete(null);
    }

    @Override
    public void close() {
        socket.abort();
    }
}
