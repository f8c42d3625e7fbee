package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.runtime.manifests.EncryptedManifests;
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

    private final LogReader.Dependencies shared;
    private final ExpectedContainersCache expectedContainers;

    LogRoute(LogReads logs, WorkloadReads workloads, LogCollectionController controller, EncryptedManifests manifests) {
        this.shared = new LogReader.Dependencies(new BlockingExecutor("log-reader"), logs, workloads, controller);
        this.expectedContainers = new ExpectedContainersCache(manifests);
    }

    @GetMapping("/api/v1/namespaces/{namespace}/workloads/{name}/logs")
    @ApiOperation(
            id = "getWorkloadLogs",
            summary = "Read or follow a workload's logs",
            reads = {"follow", "cluster: Only this cluster's lines", "pod", "container", "tailLines", "Last-Event-ID"},
            replies = {
                "200: The lines, as events if Accept asks for them",
                "404: There is no such workload, or it has no such cluster or pod",
                "409: The workload is set aside",
                "410: The stream cannot be resumed from there"
            })
    Mono<Void> logs(@PathVariable String namespace, @PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "follow", "cluster", "pod", "container", "tailLines");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        MultiValueMap<String, String> query = exchange.getRequest().getQueryParams();
        HttpHeaders headers = exchange.getRequest().getHeaders();
        LogFilter filter = new LogFilter(query.getFirst("cluster"), query.getFirst("pod"), query.getFirst("container"));
        boolean follow = follow(query.containsKey("follow") ? query.getFirst("follow") : "false");
        Long tailLines = query.containsKey("tailLines") ? tailLines(query.getFirst("tailLines")) : null;
        String lastEventId = headers.getFirst("Last-Event-ID");
        boolean events = headers.getOrEmpty(HttpHeaders.ACCEPT).stream()
                .anyMatch(accept -> accept.toLowerCase(Locale.ROOT).contains(MediaType.TEXT_EVENT_STREAM_VALUE));
        return shared.executor()
                .call(() -> {
                    Workload workload = shared.workloads().get(key);
                    Long after = lastEventId == null || lastEventId.isEmpty() ? null : resume(workload, lastEventId);
                    boolean several = check(workload, filter, follow).hasSeveral(filter);
                    return Map.entry(workload, new LogReader.Options(filter, follow, tailLines, after, several));
                })
                .flatMap(asked -> send(asked.getKey(), asked.getValue(), events, exchange.getResponse()));
    }

    @Override
    public void close() {
        shared.executor().close();
    }

    private Mono<Void> send(Workload workload, LogReader.Options options, boolean events, ServerHttpResponse response) {
        LogFormatter formatter = events ? LogFormatter.events(workload.id()) : LogFormatter.plain();
        Flux<byte[]> lines = Flux.using(
                () -> new LogReader(shared, workload, options),
                reader -> reader.read().concatMap(formatter::write, 0),
                LogReader::close);
        HttpHeaders headers = response.getHeaders();
        headers.setContentType(events ? MediaType.TEXT_EVENT_STREAM : PLAIN);
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("X-Accel-Buffering", "no");
        // The empty buffer sends the headers, so that a client that follows the log knows that the stream has begun.
        Flux<byte[]> body = events ? asEvents(lines) : options.follow() ? lines.startWith(new byte[][] {{}}) : lines;
        return response.writeAndFlushWith(
                body.map(bytes -> Mono.just(response.bufferFactory().wrap(bytes))));
    }

    private static Flux<byte[]> asEvents(Flux<byte[]> lines) {
        Flux<byte[]> keepAlives = Flux.interval(KEEP_ALIVE).onBackpressureDrop().map(tick -> LogFormatter.KEEP_ALIVE);
        return Mono.just(LogFormatter.KEEP_ALIVE)
                .concatWith(Flux.merge(1, lines.concatWith(Mono.just(LogFormatter.END)), keepAlives))
                .takeUntil(bytes -> Arrays.equals(bytes, LogFormatter.END));
    }

    private long resume(Workload workload, String lastEventId) {
        long after = LogEventId.parse(lastEventId, workload);
        if (after
                > shared.logs()
                        .metadata(workload.id())
                        .map(LogMetadata::endLine)
                        .orElse(0L)) {
            throw ApiProblem.of(
                    HttpStatus.GONE,
                    "Last-Event-ID " + lastEventId + " is newer than this server's data; read again from the start");
        }
        return after;
    }

    /**
     * Refuses a filter that can match nothing: a container that the workload does not have, or a cluster or pod that it
     * does not have and will not get.
     */
    private ExpectedContainers check(Workload workload, LogFilter filter, boolean follow) {
        ExpectedContainers expected = expectedContainers.of(workload);
        String container = filter.container();
        if (container != null
                && !expected.containers().contains(container)
                && !hasLines(workload, new LogFilter(null, null, container))) {
            throw ApiProblem.unprocessable(
                    "workload " + workload.key() + " has no container named " + container + "; it has "
                            + (expected.containers().isEmpty() ? "none" : String.join(", ", expected.containers())));
        }
        if (follow && workload.outcome() == null) {
            return expected;
        }
        List<Attempt> attempts = filter.attemptsOf(workload);
        String cluster = filter.cluster();
        if (cluster != null && attempts.isEmpty() && !hasLines(workload, new LogFilter(cluster, null, null))) {
            throw ApiProblem.notFound("Workload " + workload.key() + " has no log from cluster " + cluster);
        }
        String pod = filter.pod();
        if (pod != null && !mayHavePod(attempts, pod) && !hasLines(workload, new LogFilter(cluster, pod, null))) {
            throw ApiProblem.notFound("Workload " + workload.key() + " has no pod named " + pod);
        }
        return expected;
    }

    private static boolean mayHavePod(List<Attempt> attempts, String name) {
        return attempts.stream()
                .flatMap(attempt -> attempt.observed().runnables().stream())
                .anyMatch(status -> status.pods().size() >= RunnableStatus.MAX_PODS
                        || status.pods().stream().anyMatch(pod -> pod.name().equals(name)));
    }

    private boolean hasLines(Workload workload, LogFilter filter) {
        return !shared.logs().sources(workload.id(), filter).isEmpty();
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
