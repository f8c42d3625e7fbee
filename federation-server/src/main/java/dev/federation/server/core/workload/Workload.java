package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Placement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the server knows of a workload. The ledger's entries, the queue's and the agents' orders are all
 * derived from this, so a restart has nothing to replay.
 *
 * @param answers set if this workload is the Job of a check: the request that its outcome answers
 * @param attempts at most one for each cluster, in the order of their numbers
 * @param lastAttempt the highest number that an attempt has had
 */
public record Workload(
        UUID id,
        WorkloadKey key,
        Instant createdAt,
        @Nullable CheckRequest answers,
        Mode mode,
        Revisions revisions,
        List<Attempt> attempts,
        int lastAttempt,
        Runs runs,
        QueueState queue) {

    /** The latest revision. Some attempts may still run earlier ones. */
    public Revision revision() {
        return revisions.target();
    }

    /** See {@link Revisions}. */
    public @Nullable Revision previous() {
        return revisions.previous();
    }

    /** Whether the latest revision has gone to a cluster. */
    public boolean wasSent() {
        return revision().wasSent();
    }

    public Permit permit() {
        return revision().permit();
    }

    public boolean isLatest(Revision revision) {
        return revision.number() == revision().number();
    }

    public SpreadPolicy policy() {
        return revision().policy();
    }

    public Placement placement() {
        return revision().placement();
    }

    /** How the latest revision ended; null until it has. */
    public @Nullable Outcome outcome() {
        return revision().phase() instanceof RevisionPhase.Ended ended ? ended.outcome() : null;
    }

    /** Why the latest revision goes to no further cluster; null unless its rollout has halted. */
    public @Nullable PendingReason halt() {
        return revision().phase() instanceof RevisionPhase.Halted halted && !deleting() ? halted.why() : null;
    }

    /** Whether the latest revision was cancelled, and its clusters are going back to the previous one. */
    public boolean isReverting() {
        return revision().phase() instanceof RevisionPhase.Ended end && end.reverting() && previous() != null;
    }

    public boolean deleting() {
        return mode.deleting();
    }

    /** Whether the workload came out of a backup, and its state has yet to be confirmed. */
    public boolean isOnHold() {
        return mode instanceof Mode.RestoreHold;
    }

    /** Whether the latest revision may still come to run. */
    public boolean isLive() {
        return outcome() == null && !deleting();
    }

    /** Whether the latest revision has ended, and no earlier one serves on. */
    public boolean isOver() {
        return outcome() != null && previous() == null;
    }

    /** Whether some cluster runs the latest revision, or is about to. */
    public boolean hasBegun() {
        return attempts.stream().anyMatch(attempt -> attempt.mayRun() && attempt.isAt(revision()));
    }

    /**
     * The revision that new copies are made of: the latest once it has passed its checks, and otherwise the previous.
     * New clusters get a halted first revision, because there is no earlier one.
     */
    public Optional<Revision> revisionToServe() {
        boolean latest = isLive() && wasSent() && (halt() == null || previous() == null);
        return Optional.ofNullable(latest ? revision() : revisions.previous());
    }

    public boolean serves(Revision revision) {
        return revisionToServe().map(Revision::number).orElse(0) == revision.number();
    }

    public boolean hasAttempt(Predicate<Attempt> test) {
        return attempts.stream().anyMatch(test);
    }

    public List<Attempt> attempts(Predicate<Attempt> test) {
        return attempts.stream().filter(test).toList();
    }

    /** The attempts that were given the workload to run, and have not been abandoned. */
    public List<Attempt> placed() {
        return attempts(Attempt::isPlaced);
    }

    /** The placed attempts that are not being evicted. A bundle that keeps together has one. */
    public List<Attempt> staying() {
        return attempts(Attempt::stays);
    }

    public List<Attempt> candidates() {
        return attempts(Attempt::isCandidate);
    }

    /** The placed attempt in this cluster, unless it is gone. */
    public Optional<Attempt> attemptIn(String cluster) {
        return existingIn(cluster).filter(Attempt::isPlaced);
    }

    /** Every attempt that may have room or objects in its cluster, whatever its phase. */
    public List<Attempt> existing() {
        return attempts(attempt -> !attempt.isGone());
    }

    public Optional<Attempt> existingIn(String cluster) {
        return attempts.stream()
                .filter(one -> one.cluster().equals(cluster) && !one.isGone())
                .findFirst();
    }

    /** Whether the attempts that stay have been given everything that should run. */
    public boolean isCovered() {
        WorkloadSpec spec = revisionToServe().orElse(revision()).spec();
        return spec.policy().covers(spec, attempts(attempt -> attempt.mayRun() && !attempt.isEvicted()));
    }

    /**
     * The revision's Pods and Jobs that the cluster must not be sent, because they have finished. One that a staying
     * attempt follows is left out, since it remains part of that attempt's order.
     */
    public List<RunKey> skippedRuns(Revision revision, String cluster) {
        Predicate<String> counts = revision.policy().sharesRunsWith(cluster);
        List<Attempt> followers = attempts(one -> one.mayRun() && !one.isEvicted() && counts.test(one.cluster()));
        return revision.runs().stream()
                .filter(run -> runs.result(run, counts).isPresent())
                .filter(run ->
                        followers.stream().noneMatch(one -> one.order().runs().contains(run)))
                .toList();
    }

    /** The runs that no cluster is sent again, whichever cluster is chosen. */
    public List<RunKey> skippedRuns(Revision revision) {
        return skippedRuns(revision, Runs.ANY_CLUSTER);
    }

    /** Whether the workload has ended and has nothing in any cluster, so that only a request can change it. */
    public boolean settled() {
        return isOver() && existing().isEmpty();
    }

    /** When the workload ended, if it has and nothing of it still runs. */
    public Optional<Instant> idleSince() {
        Outcome outcome = previous() == null && !hasAttempt(Attempt::runsOn) ? outcome() : null;
        return Optional.ofNullable(outcome).map(Outcome::at);
    }

    /** When its retention began. It has none while it is being deleted, or is held after a restore. */
    public Optional<Instant> retainedSince() {
        return idleSince().filter(unused -> !deleting() && (!isOnHold() || settled()));
    }

    /** The cluster in which deleting the workload leaves objects for a later bundle of its name. */
    public Optional<String> keepsObjectsIn() {
        List<String> keepers = clusters(
                one -> one.stays() && one.spec().keepsObjects() && one.policy().usesOneCluster());
        return Optional.ofNullable(keepers.isEmpty() ? keptIn() : keepers.get(0));
    }

    /** Where an earlier workload of its name left objects, until this one has been placed. */
    public @Nullable String keptIn() {
        return placed().isEmpty() ? queue.keptIn() : null;
    }

    /** The clusters that run the latest revision, although its {@code clusterSelector} no longer matches them. */
    public List<String> deselected() {
        return clusters(one -> one.stays() && one.deselected() && one.mayRun() && one.isAt(revision()));
    }

    public List<String> clusters(Predicate<Attempt> test) {
        return attempts.stream().filter(test).map(Attempt::cluster).toList();
    }

    /** Puts the attempt's cluster before the message, if the workload has several. */
    public String naming(Attempt attempt, String message) {
        return placed().size() > 1 ? attempt.cluster() + ": " + message : message;
    }

    public int nextAttempt(Event.Placed placed) {
        return Math.max(lastAttempt, placed.lastLostNumber()) + 1;
    }

    public Workload markedDeleting() {
        return with(new Mode.Deleting()).with(revisions.withPrevious(null));
    }

    public Workload with(Mode next) {
        return new Workload(id, key, createdAt, answers, next, revisions, attempts, lastAttempt, runs, queue);
    }

    public Workload with(Revisions next) {
        return new Workload(id, key, createdAt, answers, mode, next, attempts, lastAttempt, runs, queue);
    }

    public Workload with(Runs next) {
        return new Workload(id, key, createdAt, answers, mode, revisions, attempts, lastAttempt, next, queue);
    }

    public Workload with(QueueState next) {
        return new Workload(id, key, createdAt, answers, mode, revisions, attempts, lastAttempt, runs, next);
    }

    /** Adds the attempt, or replaces the one in its cluster. No agent hears of a hold, so a hold uses up no number. */
    public Workload with(Attempt next) {
        List<Attempt> all = new ArrayList<>(attempts(other -> !other.cluster().equals(next.cluster())));
        all.add(next);
        all.sort(Comparator.comparingInt(Attempt::number));
        int last = next.isHeld() ? lastAttempt : Math.max(lastAttempt, next.number());
        return new Workload(id, key, createdAt, answers, mode, revisions, List.copyOf(all), last, runs, queue);
    }

    public Workload without(Attempt gone) {
        List<Attempt> rest = attempts(other -> !other.cluster().equals(gone.cluster()));
        return new Workload(id, key, createdAt, answers, mode, revisions, rest, lastAttempt, runs, queue);
    }
}
