package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.rest.Phase;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.metrics.MetricEvents;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.demand.QueuedWorkloads;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workloads to which something can still happen. A settled workload lives only in the database, and is loaded for
 * the turn in which a request names it.
 */
public final class WorkloadCache {
    private final Map<UUID, Workload> byId = new HashMap<>();
    private final Map<WorkloadKey, UUID> ids = new HashMap<>();
    private final DeadlineQueue deadlines = new DeadlineQueue();
    /** For this turn only: the last revision of names whose workloads were deleted. */
    private final Map<WorkloadKey, Integer> lastRevisions = new HashMap<>();

    /** For this turn only: the cluster in which each deleted workload left the objects that were to be kept. */
    private final Map<WorkloadKey, String> keptIn = new HashMap<>();

    private final Set<UUID> settled = new HashSet<>();
    /** The workloads whose last check has passed since the placer last looked. */
    private final Set<UUID> cleared = new LinkedHashSet<>();

    private final WorkloadCounts counts = new WorkloadCounts();
    private final LedgerUpdater ledgers;
    private final CheckRegistry checks;
    private final SchedulingQueue queue;
    private final Journal journal;
    private final InstantSource clock;
    private final SetAsideWorkloads setAside;

    /**
     * What came of a submission.
     *
     * @param workload its state at the end of the turn; call the supplier only then
     * @param runsNothing whether it made a revision whose Pods and Jobs have all run already
     */
    public record Accepted(Supplier<Workload> workload, boolean created, boolean runsNothing) {}

    public WorkloadCache(
            LedgerUpdater ledgers, SchedulingQueue queue, CheckRegistry checks, Journal journal, InstantSource clock) {
        this.checks = checks;
        this.ledgers = ledgers;
        this.queue = queue;
        this.journal = journal;
        this.clock = clock;
        setAside = new SetAsideWorkloads(this, ledgers, journal, clock);
    }

    public SetAsideWorkloads setAside() {
        return setAside;
    }

    /** Takes in a stored workload. Its cluster must have been restored. */
    public void restore(Workload workload) {
        index(null, workload);
    }

    /** Takes in the last revision of a deleted workload. */
    public void restoreName(WorkloadKey key, int lastRevision) {
        lastRevisions.put(key, lastRevision);
    }

    public void restoreKept(WorkloadKey key, String cluster) {
        keptIn.put(key, cluster);
    }

    public void restoreVersion(long lastVersion) {
        journal.resumeAt(lastVersion);
    }

    /** Declined if the workload is set aside. */
    public Optional<Workload> find(WorkloadKey key) {
        setAside.refuse(key);
        return Optional.ofNullable(ids.get(key)).map(byId::get);
    }

    public WorkloadCounts counts() {
        return counts;
    }

    /** What the workload asks of the fleet. Declined unless its latest revision is in the queue. */
    public QueuedWorkload queued(WorkloadKey key) {
        Workload workload = require(key);
        return QueuedWorkloads.of(workload)
                .orElseThrow(() -> new DeclinedException(
                        DeclinedException.Why.CONFLICT,
                        "Workload " + key + " is " + WorkloadStatus.of(workload).phase()
                                + ", and is not waiting for room"));
    }

    /** See {@link SetAsideWorkloads#scan} for what happens if the stream throws. */
    public Stream<Workload> all() {
        return setAside.scan(byId.keySet());
    }

    /** Declines a new name if {@code limit} workloads wait in its namespace. A known one passes, as a retry needs. */
    public void requireRoomInQueue(WorkloadKey key, long limit) {
        if (!ids.containsKey(key) && counts.pendingIn(key.namespace()) >= limit) {
            throw new DeclinedException(
                    DeclinedException.Why.TOO_MANY,
                    "Namespace " + key.namespace() + " has " + limit + " workloads waiting, which is the limit"
                            + " (federation.limits.pending-per-namespace)");
        }
    }

    /**
     * Makes a workload, or a new revision of one, unless it has this spec already.
     *
     * @param id the workload's id, if it is new
     * @param manifest the encrypted documents
     */
    public Accepted submit(WorkloadKey key, UUID id, Event.Submitted submission, byte[] manifest) {
        Workload before = find(key).orElse(null);
        Lifecycle.Result result = before == null
                ? Lifecycle.begin(
                        id, key, lastRevisionOfDeleted(key), submission, null, keptIn.get(key), clock.instant())
                : Lifecycle.step(before, submission, clock.instant());
        Workload after = requireNonNull(result.next());
        boolean revised =
                before == null || after.revision().number() != before.revision().number();
        if (revised) {
            checks.requireDefined(
                    key.namespace(), submission.spec().placement().permit().checks());
            record(before, result);
            recheck(after);
            journal.submitted(after, submission, manifest);
        }
        return new Accepted(journal.outcomeOf(after), before == null, revised && after.outcome() != null);
    }

    /** Returns the workload, marked as being deleted even if it is gone at once. */
    public Workload delete(WorkloadKey key, boolean force) {
        Workload workload = require(key);
        apply(workload.id(), new Event.Deleted(force));
        return workload.markedDeleting();
    }

    /** The supplier gives the workload's state at the end of the turn; call it only then. */
    public Supplier<Workload> cancel(WorkloadKey key, Event.Cancelled request) {
        return applyAndFollow(require(key).id(), request);
    }

    /** Lets the attempt that {@link Needs#logs} named be cleaned up. */
    public void logsStored(AttemptId attempt) {
        applyIfKnown(attempt.workload(), new Event.LogsStored(attempt.number()));
    }

    /** Deletes the workload if it has been idle since before the cutoff. Returns whether it had. */
    public boolean expire(WorkloadKey key, Instant cutoff) {
        boolean expired = find(key)
                .flatMap(Workload::retainedSince)
                .filter(cutoff::isAfter)
                .isPresent();
        if (expired) {
            delete(key, false);
        }
        return expired;
    }

    public void submitCheckJob(CheckRequest request, WorkloadKey key, WorkloadSpec spec, byte[] manifest) {
        Event.Submitted submission = new Event.Submitted(spec, false, null);
        Lifecycle.Result begun = Lifecycle.begin(
                request.id(), key, lastRevisionOfDeleted(key), submission, request, null, clock.instant());
        record(null, begun);
        journal.submitted(requireNonNull(begun.next()), submission, manifest);
    }

    /** Whether the request's workload still waits for this check's result. */
    public boolean awaitsResult(CheckRequest request) {
        Workload gated = byId.get(request.workload());
        return gated != null && Permits.awaits(gated, request);
    }

    public int lastRevisionOfDeleted(WorkloadKey key) {
        return lastRevisions.getOrDefault(key, 0);
    }

    /** Tells every workload in the namespace that its checks have changed. */
    public void recheck(String namespace) {
        Event defined = new Event.ChecksDefined(checks.rules(namespace));
        all().filter(workload -> workload.key().namespace().equals(namespace))
                .forEach(workload -> apply(workload.id(), defined));
    }

    /** Tells one workload how its namespace's checks are defined now. */
    public void recheck(Workload workload) {
        apply(workload.id(), new Event.ChecksDefined(checks.rules(workload.key().namespace())));
    }

    /** Workloads that wait for check Jobs there are told first, so that they move on and do not fail with the Jobs. */
    public void clusterRemoved(Member member) {
        Event removed = new Event.ClusterRemoved(member.name());
        all().filter(workload -> workload.revisions().hasJobChecksIn(member.name()))
                .map(Workload::id)
                .toList()
                .forEach(id -> applyIfKnown(id, removed));
        applyToAllIn(member, removed);
    }

    /** A candidate must not win in a cluster that its namespace may no longer use. */
    public void releaseExcludedCandidates(Member member) {
        in(member)
                .filter(workload -> !member.cluster.isOpenTo(workload.key().namespace()))
                .forEach(workload -> apply(workload.id(), new Event.ClusterExcluded(member.name())));
    }

    /** Computes the quota charges in the member again, because its nodes or pod defaults may have changed. */
    public void chargeAgain(Member member) {
        in(member).forEach(ledgers::chargeAgain);
    }

    public boolean anyCleared() {
        return !cleared.isEmpty();
    }

    public List<UUID> takeCleared() {
        List<UUID> taken = List.copyOf(cleared);
        cleared.clear();
        return taken;
    }

    public Workload require(WorkloadKey key) {
        return find(key)
                .orElseThrow(
                        () -> new DeclinedException(DeclinedException.Why.NOT_FOUND, "There is no workload " + key));
    }

    /** The supplier gives the workload's state at the end of the turn; call it only then. */
    public Supplier<Workload> applyAndFollow(UUID id, Event event) {
        Workload before = get(id);
        apply(id, event);
        return journal.outcomeOf(before);
    }

    public Workload get(UUID id) {
        return requireNonNull(byId.get(id));
    }

    @Nullable
    Workload lookUp(UUID id) {
        return byId.get(id);
    }

    /** See {@link SetAsideWorkloads#scan} for what happens if the stream throws. */
    public Stream<Workload> in(Member member) {
        return setAside.scan(member.workloads());
    }

    /** If the step throws, the workload is set aside. */
    public void apply(UUID id, Event event) {
        setAside.guardRequest(id, () -> record(get(id), Lifecycle.step(get(id), event, clock.instant())));
    }

    public void applyIfKnown(UUID id, Event event) {
        if (byId.containsKey(id)) {
            apply(id, event);
        }
    }

    public void applyToAllIn(Member member, Event event) {
        List.copyOf(member.workloads()).forEach(id -> applyIfKnown(id, event));
    }

    /**
     * Applies the deadlines that are due. A workload first learns which of its clusters cannot be seen, since its pods
     * may have started there meanwhile.
     */
    public void passDeadlines(Function<String, Optional<Event>> asUnseen) {
        Instant now = clock.instant();
        while (deadlines.anyDue(now)) {
            UUID id = deadlines.takeFirst();
            setAside.guard(id, () -> {
                get(id).existing()
                        .forEach(attempt ->
                                asUnseen.apply(attempt.cluster()).ifPresent(event -> applyIfKnown(id, event)));
                applyIfKnown(id, new Event.DeadlinePassed());
            });
        }
    }

    public Optional<Instant> nextDeadline() {
        return deadlines.next();
    }

    public void forgetSettled() {
        settled.stream()
                .map(byId::get)
                .filter(workload -> workload != null && workload.settled())
                .forEach(workload -> {
                    byId.remove(workload.id());
                    ids.remove(workload.key());
                });
        settled.clear();
        lastRevisions.clear();
        keptIn.clear();
    }

    private void record(@Nullable Workload before, Lifecycle.Result result) {
        Workload after = result.next();
        if (!Objects.equals(before, after)) {
            List<MetricEvent> events = MetricEvents.between(before, after, clock.instant());
            index(before, after);
            events.forEach(journal::recordMetric);
        } else if (result.history().isEmpty()) {
            return;
        }
        journal.changed(before, result);
        CheckJobRelay.relay(this, before, after);
    }

    /** Removes the workload from the cache and the queue. The ledgers keep its room. */
    void unlist(Workload workload) {
        counts.remove(workload);
        deadlines.remove(workload.id());
        cleared.remove(workload.id());
        byId.remove(workload.id());
        ids.remove(workload.key());
        queue.withdraw(workload.id());
    }

    /** Updates all that is derived from a workload. Steps that change nothing come first, in case one throws. */
    private void index(@Nullable Workload before, @Nullable Workload after) {
        if (after == null) {
            Workload gone = requireNonNull(before);
            WorkloadFailure.blame(gone.key(), () -> remove(gone));
            return;
        }
        Phase phase = WorkloadStatus.of(after).phase();
        Optional<QueuedWorkload> queued = QueuedWorkloads.of(after);
        WorkloadFailure.blame(after.key(), () -> replace(before, after, phase));
        setAside.guard(after.id(), () -> queued.ifPresentOrElse(queue::offer, () -> queue.withdraw(after.id())));
    }

    private void remove(Workload gone) {
        ledgers.update(gone, null);
        unlist(gone);
        lastRevisions.put(gone.key(), gone.revision().number());
        gone.keepsObjectsIn().ifPresent(cluster -> keptIn.put(gone.key(), cluster));
    }

    private void replace(@Nullable Workload before, Workload after, Phase phase) {
        ledgers.update(before, after);
        Optional<String> clearedFor = Permits.clearedFor(after);
        if (clearedFor.isEmpty()) {
            cleared.remove(after.id());
        } else if (before == null || !Permits.clearedFor(before).equals(clearedFor)) {
            cleared.add(after.id());
        }
        if (before != null) {
            counts.remove(before);
            deadlines.remove(before.id());
        }
        counts.add(after, phase);
        byId.put(after.id(), after);
        ids.put(after.key(), after.id());
        if (after.settled()) {
            settled.add(after.id());
        } else {
            Deadlines.next(after).ifPresent(at -> deadlines.add(after.id(), at));
        }
    }
}
