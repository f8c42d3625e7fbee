package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Placement;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A numbered submission. A name's numbers never restart, even after its workload is deleted.
 *
 * @param runs one key for each of its Pods and Jobs
 */
public record Revision(
        int number, WorkloadSpec spec, Origin origin, List<RunKey> runs, Permit permit, RevisionPhase phase) {
    /**
     * How the revision came about.
     *
     * @param request the digest of the {@code Idempotency-Key} that it came with
     * @param rollback whether it brings back an earlier bundle, so that Helm's upgrade hooks do not run
     * @param fromScratch whether it is a rerun that replaces the attempts, rather than updating them
     * @param claimsIn the cluster in which an attempt that has been removed left its PVCs
     */
    public record Origin(
            @Nullable String request,
            boolean rollback,
            boolean fromScratch,
            @Nullable String claimsIn) {}

    public Placement placement() {
        return spec.placement();
    }

    public Duration permitTimeout() {
        return placement().permit().timeout();
    }

    public SpreadPolicy policy() {
        return spec.policy();
    }

    /** Whether it has gone to a cluster. From then on only its {@code job} checks gate it, cluster by cluster. */
    public boolean wasSent() {
        return phase instanceof RevisionPhase.Ended end ? end.wasSent() : !(phase instanceof RevisionPhase.Pending);
    }

    /** Whether no check can still keep it from every cluster. */
    public boolean isSureOfPermit() {
        return wasSent() || (permit.hasPassed() && permit.jobs().isEmpty());
    }

    public Revision with(Permit next) {
        return new Revision(number, spec, origin, runs, next, phase);
    }

    /** Only {@code WorkloadUpdate} calls this, once it has looked the change up in the table of transitions. */
    public Revision in(RevisionPhase next) {
        return new Revision(number, spec, origin, runs, permit, next);
    }
}
