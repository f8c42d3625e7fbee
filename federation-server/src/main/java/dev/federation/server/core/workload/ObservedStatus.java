package dev.federation.server.core.workload;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the member last said of an attempt.
 *
 * @param revision the one that it spoke of; zero before its first word
 * @param lastSeen set while the cluster cannot be seen, so that the rest may be out of date
 */
public record ObservedStatus(
        int revision,
        boolean applied,
        Report.@Nullable Refusal refusal,
        List<RunnableStatus> runnables,
        @Nullable Instant lastSeen) {

    Optional<RunnableStatus> of(NamedObject runnable) {
        return runnables.stream()
                .filter(status -> status.digest().equals(runnable.digest()))
                .findFirst();
    }

    boolean hasFinished(NamedObject runnable) {
        return of(runnable).filter(ObservedStatus::isFinal).isPresent();
    }

    /** Takes in a report. What has started stays so, as does a Pod or Job that was created or has finished. */
    ObservedStatus updatedBy(Report.Progress report, WorkloadSpec content) {
        ObservedStatus reported =
                new ObservedStatus(report.revision(), report.applied(), report.refusal(), report.runnables(), null);
        List<RunnableStatus> merged = new ArrayList<>();
        for (PodSet pods : content.podSets()) {
            NamedObject runnable = content.objectOf(pods);
            Optional<RunnableStatus> known = of(runnable);
            known.filter(ObservedStatus::isFinal)
                    .or(() -> reported.of(runnable)
                            .filter(status -> status.ref().equals(runnable.ref()))
                            .filter(status -> known.isEmpty()
                                    || !pods.kind().runsOnce()
                                    || status.state() != RunnableStatus.State.ABSENT))
                    .or(() -> known)
                    .map(this::neverUnstarted)
                    .ifPresent(merged::add);
        }
        return new ObservedStatus(report.revision(), report.applied(), report.refusal(), merged, null);
    }

    /** A Job between two tries has no running pod, nor has a service whose pods are all being replaced. */
    private RunnableStatus neverUnstarted(RunnableStatus status) {
        boolean hadStarted = runnables.stream()
                .anyMatch(known -> known.state().started() && known.ref().equals(status.ref()));
        return hadStarted && status.state() == RunnableStatus.State.PENDING
                ? status.in(RunnableStatus.State.RUNNING)
                : status;
    }

    /** Forgets the Pods and Jobs that a new revision replaces or drops, and learns of those that ran elsewhere. */
    ObservedStatus carriedInto(Revision next) {
        Stream<RunnableStatus> kept = runnables.stream()
                .filter(status -> !next.inherited().hasRun(status.ref()))
                .filter(status -> next.content()
                        .find(status.ref())
                        .filter(object -> !runsOnce(status) || object.digest().equals(status.digest()))
                        .isPresent());
        List<RunnableStatus> known =
                Stream.concat(kept, next.inherited().finished().stream()).toList();
        return new ObservedStatus(revision, false, null, known, lastSeen);
    }

    /** Counts these Pods and Jobs as created, so that each is followed if it is there and has vanished if not. */
    ObservedStatus assumingCreated(List<NamedObject> runs) {
        Stream<RunnableStatus> assumed = runs.stream()
                .filter(run -> of(run).isEmpty())
                .map(run -> new RunnableStatus(
                        run.ref(), run.digest(), RunnableStatus.State.PENDING, 0, 0, null, null, null, List.of()));
        return new ObservedStatus(
                revision,
                applied,
                refusal,
                Stream.concat(runnables.stream(), assumed).toList(),
                lastSeen);
    }

    ObservedStatus unseenSince(@Nullable Instant when) {
        return new ObservedStatus(revision, applied, refusal, runnables, when);
    }

    /** The digests of the Pods and Jobs that are known to have been created. */
    public Set<String> created() {
        return runnables.stream()
                .filter(status -> runsOnce(status) && status.state() != RunnableStatus.State.ABSENT)
                .map(RunnableStatus::digest)
                .collect(Collectors.toUnmodifiableSet());
    }

    static boolean isFinal(RunnableStatus status) {
        return runsOnce(status) && status.state().finished();
    }

    private static boolean runsOnce(RunnableStatus status) {
        return RunnableKind.of(status.ref()).filter(RunnableKind::runsOnce).isPresent();
    }
}
