package dev.federation.server.feature.workload.submit;

import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.storage.BundlePreparer;
import dev.federation.server.feature.workload.storage.RevisionStore;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.Tenant;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Submits a stored revision again. Its documents need no new encryption, since their context is the workload's name and
 * the spec's digest, and neither changes.
 */
@Component
final class RollbackSubmitter {
    private final ControlLoop loop;
    private final WorkloadReads reads;
    private final RevisionStore revisions;
    private final BundlePreparer preparer;
    private final WorkloadMemoryLimiter memory;

    /** What to submit, and the workload as it was when that was chosen. */
    private record Plan(
            Workload seen, int target, BundlePreparer.Prepared stored, WorkloadMemoryLimiter.Estimate estimate) {}

    RollbackSubmitter(
            ControlLoop loop,
            WorkloadReads reads,
            RevisionStore revisions,
            BundlePreparer preparer,
            WorkloadMemoryLimiter memory) {
        this.memory = memory;
        this.loop = loop;
        this.reads = reads;
        this.revisions = revisions;
        this.preparer = preparer;
    }

    /** If no revision is given, returns to the one before the latest. */
    Mono<WorkloadView> rollBack(
            WorkloadKey key, @Nullable Integer revision, @Nullable String idempotencyKey, ServerWebExchange exchange) {
        String request = idempotencyKey == null ? null : preparer.digest(List.of("rollback", key, idempotencyKey));
        return Blocking.call(() -> plan(reads.get(key), revision, request, exchange))
                .flatMap(plan -> loop.ask(key, plane -> submit(plane.workloads(), plan, revision == null, request)))
                .map(Supplier::get);
    }

    private Plan plan(
            Workload workload, @Nullable Integer revision, @Nullable String request, ServerWebExchange exchange) {
        List<RevisionStore.Entry> entries = revisions.entries(workload);
        List<Integer> kept = entries.stream().map(RevisionStore.Entry::number).toList();
        int target = revision == null ? previous(workload, kept, request) : revision;
        BodyMemory.Loan loan = BodyMemory.loanOf(exchange);
        entries.stream().filter(entry -> entry.number() == target).forEach(entry -> loan.raiseTo(2L * entry.bytes()));
        BundlePreparer.Prepared stored = revisions
                .find(workload, target)
                .orElseThrow(() -> ApiProblem.notFound("Workload " + workload.key() + " has no revision " + target
                        + "; it keeps its last " + RevisionStore.KEPT + " and those in use, which are now "
                        + kept.stream().map(String::valueOf).collect(Collectors.joining(", "))));
        WorkloadMemoryLimiter.Estimate estimate = memory.estimate(Tenant.of(exchange), workload.key(), stored.spec());
        loan.raiseBy(estimate.bytes());
        return new Plan(workload, target, stored, estimate);
    }

    /**
     * The revision to return to by default. A retry gets the revision that its first try made, since going back once
     * more would undo the rollback.
     */
    private static int previous(Workload workload, List<Integer> kept, @Nullable String request) {
        if (isRetry(workload, request)) {
            return workload.revision().number();
        }
        if (kept.size() < 2) {
            throw ApiProblem.conflict("Workload " + workload.key() + " has no earlier revision than "
                    + workload.revision().number() + " to return to");
        }
        return kept.get(kept.size() - 2);
    }

    private static boolean isRetry(Workload workload, @Nullable String request) {
        return request != null && request.equals(workload.revision().origin().request());
    }

    /** Does not check the limit on waiting workloads, which applies only to new names. */
    private Supplier<WorkloadView> submit(
            WorkloadCache workloads, Plan plan, boolean relative, @Nullable String request) {
        WorkloadKey key = plan.seen().key();
        Workload now = workloads
                .find(key)
                .filter(found -> found.id().equals(plan.seen().id()))
                .orElseThrow(() ->
                        new DeclinedException(DeclinedException.Why.NOT_FOUND, "Workload " + key + " was deleted"));
        WorkloadSpec spec = plan.stored().spec();
        boolean same = spec.digest().equals(now.revision().spec().digest());
        if (relative
                && !same
                && now.revision().number() != plan.seen().revision().number()) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + key + " has just got revision "
                            + now.revision().number() + "; name the revision to return to");
        }
        WorkloadCache.Accepted accepted = memory.submit(
                workloads,
                key,
                now.id(),
                new Event.Submitted(spec, false, request, plan.target()),
                plan.stored().manifest().array(),
                plan.estimate());
        List<String> warnings = new ArrayList<>();
        if (same && !isRetry(now, request)) {
            warnings.add("The latest revision has the content of revision " + plan.target() + ", so nothing changes");
        } else if (accepted.runsNothing()) {
            warnings.add("No Pod or Job has changed, so nothing runs again and the outcome stands");
        }
        return () -> WorkloadViews.of(accepted.workload().get(), warnings);
    }
}
