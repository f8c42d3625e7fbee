package dev.federation.server.feature.snapshot;

import dev.federation.api.rest.ClusterView;
import dev.federation.server.http.limits.ParserPool;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Loads kubectl's output into a cluster that has no agent, for what-if questions. */
@RestController
final class SnapshotRoutes {
    private static final int MAX_BYTES = 256 << 20;

    private final ControlLoop loop;
    private final SnapshotWriter writer;
    private final LimitSettings limits;

    SnapshotRoutes(ControlLoop loop, SnapshotWriter writer, LimitSettings limits) {
        this.limits = limits;
        this.loop = loop;
        this.writer = writer;
    }

    @PutMapping("/api/v1/clusters/{name}/snapshot")
    @ApiOperation(
            id = "loadClusterSnapshot",
            summary = "Load a dump into a cluster, for what-if questions",
            body = "Dump",
            replies = {"404", "409: It has an agent or workloads"})
    Mono<ClusterView> load(@PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        return RequestBodies.bytes(exchange, MAX_BYTES)
                .flatMap(body ->
                        ParserPool.parse(body, dump -> KubectlDumpReader.read(dump, limits.snapshotMemoryBytes())))
                .flatMap(model -> loop.ask(plane -> plane.registry().loadDump(name, model)))
                // No agent will send this snapshot again, so it is stored before it is acknowledged.
                .flatMap(view -> Blocking.call(() -> {
                    writer.save(name);
                    return view;
                }));
    }
}
