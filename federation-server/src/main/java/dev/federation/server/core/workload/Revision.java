package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A numbered submission. A name's numbers never restart, even after deletion.
 *
 * @param afresh whether it is a rerun, which takes the place of what is there rather than updating it
 * @param request the digest of the {@code Idempotency-Key} that it came with
 * @param rollback whether it brings back earlier content, at which Helm's upgrade hooks do not run
 * @param lastGood what a cancellation goes back to; only for an update of services, and until it is done everywhere
 * @param overtaken the revision that was still rolling out when this one came, and that may yet become the last good
 * one
 */
public record Revision(
        int number,
        WorkloadSpec content,
        boolean afresh,
        Inheritance inherited,
        @Nullable String request,
        boolean rollback,
        @Nullable Revision lastGood,
        DuplicateRuns duplicateRuns,
        @Nullable Revision overtaken) {
    /** A stored revision may lack its duplicates' runs. */
    public Revision {
        duplicateRuns = requireNonNullElse(duplicateRuns, DuplicateRuns.NONE);
    }

    static Revision of(int number, Event.Submitted submitted, boolean afresh, Inheritance inherited) {
        return new Revision(
                number,
                submitted.content(),
                afresh,
                inherited,
                submitted.request(),
                submitted.rollbackTo() != null,
                null,
                DuplicateRuns.NONE,
                null);
    }

    Revision cutTo(ClusterOverrides cut) {
        return new Revision(
                number, content.cutTo(cut), afresh, inherited, request, rollback, null, DuplicateRuns.NONE, null);
    }

    Revision inheriting(List<RunnableStatus> runs) {
        Stream<RunnableStatus> finished = Stream.concat(inherited.finished().stream(), runs.stream());
        return new Revision(
                number,
                content,
                afresh,
                Inheritance.of(finished, inherited.claimsIn(), content),
                request,
                rollback,
                lastGood,
                duplicateRuns,
                overtaken);
    }

    Revision withLastGood(@Nullable Revision good) {
        return new Revision(
                number,
                content,
                afresh,
                inherited,
                request,
                rollback,
                good,
                duplicateRuns,
                good == null ? null : overtaken);
    }

    Revision overtaking(@Nullable Revision earlier) {
        return new Revision(number, content, afresh, inherited, request, rollback, lastGood, duplicateRuns, earlier);
    }

    Revision with(WorkloadSpec other) {
        return new Revision(number, other, afresh, inherited, request, rollback, lastGood, duplicateRuns, overtaken);
    }

    Revision with(DuplicateRuns runs) {
        return new Revision(number, content, afresh, inherited, request, rollback, lastGood, runs, overtaken);
    }

    /** As it goes to the cluster, which does not run again what it has run. */
    Revision in(String cluster) {
        List<RunnableStatus> runs = duplicateRuns.in(cluster);
        return runs.isEmpty() ? this : inheriting(runs);
    }

    /** No later attempt runs again what these have finished: in any cluster, or for duplicates in their own. */
    Revision after(List<Attempt> attempts) {
        return content.placement().replicas() == Spread.DUPLICATED
                ? with(duplicateRuns.with(attempts, content))
                : inheriting(attempts.stream()
                        .flatMap(attempt -> attempt.sighting().runnables().stream())
                        .toList());
    }
}
