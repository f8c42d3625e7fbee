package dev.federation.server.feature.workload.submit;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.RevisionView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.workload.storage.RevisionStore;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.access.Role;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.ParserPool;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import dev.federation.server.store.database.Blocking;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.util.RawValue;

/** Lists a workload's revisions, and rolls back to one. */
@RestController
@RequestMapping("/api/v1/namespaces/{namespace}/workloads/{name}")
final class RevisionRoutes {
    /** A page ends early once its manifests pass this size. */
    private static final int PAGE_BYTES = 1 << 20;

    /** A manifest is in memory three times: encrypted, as text, and in the reply. */
    private static final int COPIES_OF_A_MANIFEST = 3;

    private final WorkloadReads reads;
    private final RevisionStore revisions;
    private final EncryptedManifests manifests;
    private final RollbackSubmitter rollbacks;

    RevisionRoutes(
            WorkloadReads reads, RevisionStore revisions, EncryptedManifests manifests, RollbackSubmitter rollbacks) {
        this.reads = reads;
        this.revisions = revisions;
        this.manifests = manifests;
        this.rollbacks = rollbacks;
    }

    @GetMapping("/revisions")
    @ApiOperation(
            id = "listWorkloadRevisions",
            summary = "List a workload's revisions, oldest first",
            replies = {"404", "409: It is set aside"})
    Mono<Page<RevisionView>> list(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        Paging paging = Paging.of(limit, next);
        return Blocking.call(() -> reads.get(key))
                .flatMap(workload -> Blocking.call(() -> page(workload, paging, BodyMemory.loanOf(exchange)))
                        .flatMap(page -> views(workload, page, caller)));
    }

    @PostMapping("/rollback")
    @ApiOperation(
            id = "rollBackWorkload",
            summary = "Submit an earlier revision's content as a new revision",
            reads = {
                "revision: The one to return to; by default the one before the latest. The body may give it instead",
                "Idempotency-Key"
            },
            body = "Rollback",
            replies = {
                "200: It has a new revision, or a warning if the latest has that content already",
                "404: There is no such workload, or that revision is not kept",
                "409: It has no earlier revision, or cannot take a new one now"
            })
    Mono<WorkloadView> rollBack(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam @Nullable Integer revision,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "revision");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        Optional<String> idempotencyKey = IdempotencyKey.of(exchange);
        return RequestBodies.json(exchange)
                .flatMap(
                        body -> rollbacks.rollBack(key, target(revision, body), idempotencyKey.orElse(null), exchange));
    }

    private static @Nullable Integer target(@Nullable Integer inQuery, Field body) {
        Field inBody = body.only("revision").get("revision");
        Integer target = inBody.present() ? Integer.valueOf(inBody.integer(0)) : inQuery;
        if (inQuery != null && !inQuery.equals(target)) {
            throw inBody.invalid("differs from the query's, " + inQuery);
        }
        if (target != null && target < 1) {
            throw ApiProblem.unprocessable("revision must be at least 1; leave it out for the previous one");
        }
        return target;
    }

    private Page<RevisionStore.Entry> page(Workload workload, Paging paging, BodyMemory.Loan memory) {
        long after = paging.afterNumber();
        List<RevisionStore.Entry> rest = revisions.entries(workload).stream()
                .filter(entry -> entry.number() > after)
                .toList();
        int count = 0;
        long bytes = 0;
        while (count < Math.min(rest.size(), paging.limit()) && bytes < PAGE_BYTES) {
            bytes += rest.get(count++).bytes();
        }
        memory.raiseTo(COPIES_OF_A_MANIFEST * bytes);
        return new Paging(count, paging.after()).page(rest, entry -> Integer.toString(entry.number()));
    }

    private Mono<Page<RevisionView>> views(Workload workload, Page<RevisionStore.Entry> page, Caller caller) {
        return Flux.fromIterable(page.items())
                .concatMap(entry -> view(workload, entry, caller))
                .collectList()
                .map(views -> new Page<>(views, page.next()));
    }

    /** Empty if the revision has been trimmed meanwhile. */
    private Mono<RevisionView> view(Workload workload, RevisionStore.Entry entry, Caller caller) {
        // A check's Job comes from the check's definition, which only admins may read.
        boolean hidden = workload.answers() != null && caller.role() != Role.ADMIN;
        return Blocking.call(() -> revisions.find(workload, entry.number()))
                .flatMap(Mono::justOrEmpty)
                .flatMap(stored -> ParserPool.parse(
                        stored.manifest().array(),
                        encrypted -> new RevisionView(
                                entry.number(),
                                entry.createdAt(),
                                entry.number() == workload.revision().number(),
                                entry.rollbackTo(),
                                stored.spec().labels(),
                                hidden
                                        ? RedactedManifest.namesOnly(
                                                stored.spec().objects())
                                        : asText(RedactedManifest.of(
                                                manifests.decrypt(workload.key(), stored.spec(), encrypted),
                                                stored.spec().placement())))));
    }

    /**
     * Serializes the documents now. A tree may take thirty times the memory of its text, and the server would hold it
     * for as long as a slow client reads.
     */
    private static List<JsonNode> asText(List<JsonNode> documents) {
        return documents.stream()
                .<JsonNode>map(document ->
                        JsonNodeFactory.instance.rawValueNode(new RawValue(Json.MAPPER.writeValueAsString(document))))
                .toList();
    }
}
