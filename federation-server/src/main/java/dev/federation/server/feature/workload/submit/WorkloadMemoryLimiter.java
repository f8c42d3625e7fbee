package dev.federation.server.feature.workload.submit;

import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.http.limits.FairSharePool;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.http.limits.Tenant;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.LoopParticipant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

/**
 * Counts the heap that unfinished workloads take in the loop, and refuses new revisions beyond a tenant's share. A
 * workload counts against its namespace. Until the server next loads its state, it also counts against the token that
 * last submitted it.
 */
@Component
final class WorkloadMemoryLimiter implements LoopParticipant {
    private static final String SETTING = " (federation.limits.workload-memory)";

    /** What a workload's entries in the queue and the indexes take. */
    private static final long BYTES_PER_WORKLOAD = 1 << 10;

    private final FairSharePool shares;

    /** Used on the loop's thread only. */
    private final Map<WorkloadKey, Charge> charges = new HashMap<>();

    private record Charge(Tenant tenant, long bytes) {}

    /** The memory that a bundle's spec would take in the loop, and the tenant that it counts against. */
    record Estimate(Tenant tenant, long bytes) {}

    WorkloadMemoryLimiter(LimitSettings limits) {
        long bytes = limits.budget().workloadBytes();
        shares = new FairSharePool(bytes, bytes / 2);
    }

    /** Measures the spec, outside the loop. Throws a 413 if it is too large for any single workload. */
    Estimate estimate(Tenant sender, WorkloadKey key, WorkloadSpec spec) {
        long bytes = HeapSize.of(spec) + BYTES_PER_WORKLOAD;
        if (bytes > shares.capacity() / 8) {
            throw ApiProblem.tooLarge("the bundle's labels, pods and overrides would take " + (bytes >> 10)
                    + " KiB of the server's memory, and the limit is an eighth of its " + limit() + SETTING);
        }
        return new Estimate(sender.in(key.namespace()), bytes);
    }

    /** Makes the submission if there is room. A retry changes nothing, and so always passes. */
    WorkloadCache.Accepted submit(
            WorkloadCache workloads,
            WorkloadKey key,
            UUID id,
            Event.Submitted submission,
            byte[] manifest,
            Estimate estimate) {
        Workload before = workloads.find(key).orElse(null);
        if (before == null || !isRetry(before, submission)) {
            shares.refusal(estimate.tenant(), estimate.bytes()).ifPresent(full -> {
                throw new DeclinedException(DeclinedException.Why.TOO_MANY, refusal(full));
            });
        }
        WorkloadCache.Accepted accepted = workloads.submit(key, id, submission, manifest);
        if (before == null
                || workloads
                        .find(key)
                        .filter(after ->
                                after.revision().number() != before.revision().number())
                        .isPresent()) {
            // The estimate counts for the rest of this turn. After the commit, the workload is measured.
            Charge earlier = charges.get(key);
            charge(key, estimate.tenant(), estimate.bytes() + (earlier == null ? 0 : earlier.bytes()));
        }
        return accepted;
    }

    @Override
    public void restore(ControlPlane plane) {
        retired();
        plane.workloads().all().forEach(this::recharge);
    }

    @Override
    public void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (change.gone() || change.after().settled()) {
                release(change.after().key());
            } else {
                recharge(change.after());
            }
        }
        changes.setAside().stream()
                .filter(change -> change.kind() == SetAsideChange.Kind.DISCARDED)
                .forEach(change -> release(change.key()));
    }

    @Override
    public void retired() {
        charges.values().forEach(charge -> shares.giveBack(charge.tenant(), charge.bytes()));
        charges.clear();
    }

    /**
     * Whether the submission adds nothing to memory. A rerun of a settled workload does add, since it brings the
     * workload back into the loop, unless it only repeats that rerun's request.
     */
    private static boolean isRetry(Workload workload, Event.Submitted submission) {
        Revision latest = workload.revision();
        boolean repeated = submission.request() != null
                && submission.request().equals(latest.origin().request());
        return latest.spec().digest().equals(submission.spec().digest())
                && (repeated || !submission.rerun() || !workload.settled());
    }

    private void recharge(Workload workload) {
        Charge earlier = charges.get(workload.key());
        charge(
                workload.key(),
                earlier == null ? Tenant.ofNamespace(workload.key().namespace()) : earlier.tenant(),
                HeapSize.of(workload) + BYTES_PER_WORKLOAD);
    }

    private void charge(WorkloadKey key, Tenant tenant, long bytes) {
        release(key);
        shares.take(tenant, bytes);
        charges.put(key, new Charge(tenant, bytes));
    }

    private void release(WorkloadKey key) {
        Charge charge = charges.remove(key);
        if (charge != null) {
            shares.giveBack(charge.tenant(), charge.bytes());
        }
    }

    private String refusal(FairSharePool.Holder full) {
        String share = full.scope() == FairSharePool.Scope.SERVER ? "its " : "its share of the server's ";
        return "The unfinished workloads of " + full.describe() + " take " + share + limit() + ", which is the limit"
                + SETTING;
    }

    private String limit() {
        return (shares.capacity() >> 20) + " MiB for workloads";
    }
}
