package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.workload.Keys;
import dev.federation.server.feature.workload.Manifests;
import dev.federation.server.feature.workload.WorkloadReads;
import dev.federation.server.http.openapi.Described;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Query;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Serves a workload's log. It writes the bytes itself, since a container's output need not be text. */
@RestController
final class LogRoute implements AutoCloseable {
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);
    private static final MediaType PLAIN = new MediaType(MediaType.TEXT_PLAIN, StandardCharsets.UTF_8);

    private final LogReader.Means means;
    private final Casts casts;

    LogRoute(LogReads logs, WorkloadReads workloads, LogCollection collection, Manifests manifests) {
        this.means = new LogReader.Means(new Lane("log-reader"), logs, workloads, collection);
        this.casts = new Casts(manifests);
    }

    @GetMapping("/api/v1/namespaces/{namespace}/workloads/{name}/logs")
    @Described(
            id = "getWorkloadLogs",
            summary = "Read or follow a workload's logs",
            reads = {"follow", "cluster: Only this cluster's lines", "pod", "container", "tailLines", "Last-Event-ID"},
            replies = {
                "200: The lines, as events if Accept asks for them",
                "404: There is no such workload, or it has no such cluster or pod",
                "410: The stream cannot be resumed from there"
            })
    Mono<Void> logs(@PathVariable String namespace, @PathVariable String name, ServerWebExchange exchange) {
        Query.allowOnly(exchange, "follow", "cluster", "pod", "container", "tailLines");
        WorkloadKey key = Keys.of(namespace, name);
        MultiValueMap<String, String> query = exchange.getRequest().getQueryParams();
        HttpHeaders headers = exchange.getRequest().getHeaders();
        Selection selection =
                new Selection(query.getFirst("cluster"), query.getFirst("pod"), query.getFirst("container"));
        boolean follow = follow(query.containsKey("follow") ? query.getFirst("follow") : "false");
        Long tailLines = query.containsKey("tailLines") ? tailLines(query.getFirst("tailLines")) : null;
        String lastEventId = headers.getFirst("Last-Event-ID");
        boolean events = headers.getOrEmpty(HttpHeaders.ACCEPT).stream()
                .anyMatch(accept -> accept.toLowerCase(Locale.ROOT).contains(MediaType.TEXT_EVENT_STREAM_VALUE));
        return means.lane()
                .call(() -> {
                    Workload workload = means.workloads().get(key);
                    Long after = lastEventId == null || lastEventId.isEmpty() ? null : resume(workload, lastEventId);
                    boolean several = check(workload, selection, follow).hasSeveral(selection);
                    return Map.entry(workload, new LogReader.Wish(selection, follow, tailLines, after, several));
                })
                .flatMap(asked -> send(asked.getKey(), asked.getValue(), events, exchange.getResponse()));
    }

    @Override
    public void close() {
        means.lane().close();
    }

    private Mono<Void> send(Workload workload, LogReader.Wish wish, boolean events, ServerHttpResponse response) {
        Format format = events ? Format.events(workload.id()) : Format.plain();
        Flux<byte[]> lines = Flux.using(
                () -> new LogReader(means, workload, wish),
                reader -> reader.read().concatMap(format::write, 0),
                LogReader::close);
        HttpHeaders headers = response.getHeaders();
        headers.setContentType(events ? MediaType.TEXT_EVENT_STREAM : PLAIN);
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("X-Accel-Buffering", "no");
        // The empty buffer sends the headers, so that a follower knows that it has begun.
        Flux<byte[]> body = events ? asEvents(lines) : wish.follow() ? lines.startWith(new byte[][] {{}}) : lines;
        return response.writeAndFlushWith(
                body.map(bytes -> Mono.just(response.bufferFactory().wrap(bytes))));
    }

    private static Flux<byte[]> asEvents(Flux<byte[]> lines) {
        Flux<byte[]> keepAlives = Flux.interval(KEEP_ALIVE).onBackpressureDrop().map(tick -> Format.KEEP_ALIVE);
        return Mono.just(Format.KEEP_ALIVE)
                .concatWith(Flux.merge(1, lines.concatWith(Mono.just(Format.END)), keepAlives))
                .takeUntil(bytes -> Arrays.equals(bytes, Format.END));
    }

    private long resume(Workload workload, String lastEventId) {
        long after = Cursor.parse(lastEventId, workload);
        if (after > means.logs().head(workload.id()).map(Head::endLine).orElse(0L)) {
            throw ApiProblem.of(
                    HttpStatus.GONE,
                    "Last-Event-ID " + lastEventId + " is newer than this server's data; read again from the start");
        }
        return after;
    }

    /** Refuses a container that the workload does not have, and a cluster or pod that it lacks and will not get. */
    private Cast check(Workload workload, Selection selection, boolean follow) {
        Cast cast = casts.of(workload);
        String container = selection.container();
        if (container != null
                && !cast.containers().contains(container)
                && !hasLines(workload, new Selection(null, null, container))) {
            throw ApiProblem.unprocessable("workload " + workload.key() + " has no container named " + container
                    + "; it has " + (cast.containers().isEmpty() ? "none" : String.join(", ", cast.containers())));
        }
        if (follow && workload.outcome() == null) {
            return cast;
        }
        List<Attempt> attempts = selection.attemptsOf(workload);
        String cluster = selection.cluster();
        if (cluster != null && attempts.isEmpty() && !hasLines(workload, new Selection(cluster, null, null))) {
            throw ApiProblem.notFound("Workload " + workload.key() + " has no log from cluster " + cluster);
        }
        String pod = selection.pod();
        if (pod != null && !mayHavePod(attempts, pod) && !hasLines(workload, new Selection(cluster, pod, null))) {
            throw ApiProblem.notFound("Workload " + workload.key() + " has no pod named " + pod);
        }
        return cast;
    }

    private static boolean mayHavePod(List<Attempt> attempts, String name) {
        return attempts.stream()
                .flatMap(attempt -> attempt.sighting().runnables().stream())
                .anyMatch(status -> status.pods().size() >= RunnableStatus.MAX_PODS
                        || status.pods().stream().anyMatch(pod -> pod.name().equals(name)));
    }

    private boolean hasLines(Workload workload, Selection selection) {
        return !means.logs().sources(workload.id(), selection).isEmpty();
    }

    private static boolean follow(@Nullable String text) {
        if (!"true".equals(text) && !"false".equals(text)) {
            throw ApiProblem.unprocessable("follow must be true or false");
        }
        return "true".equals(text);
    }

    private static long tailLines(@Nullable String text) {
        if (text == null || !text.matches("\\d{1,18}")) {
            throw ApiProblem.unprocessable("tailLines must be a whole number, 0 or more");
        }
        return Long.parseLong(text);
    }
}
