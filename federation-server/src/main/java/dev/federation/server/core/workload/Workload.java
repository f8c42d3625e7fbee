package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the server knows of a workload. It has at most one attempt, prospect or abandoned attempt in each cluster.
 *
 * @param revision the latest; its attempts may still run earlier ones
 * @param lastAttempt the highest number that an attempt has had
 * @param attempts by number. A bundle that keeps together has one, and besides only those that are departing
 * @param prospects only while it has no attempt but departing ones: holds, or the candidates of a race
 * @param abandoned earlier attempts that were left without waiting, and are removed once their clusters are back
 * @param answers for the Job of a check, the question that its outcome answers
 * @param doubt set from a restore until its state is confirmed
 */
public record Workload(
        UUID id,
        WorkloadKey key,
        Instant createdAt,
        Revision revision,
        Rollout rollout,
        Permit permit,
        QueueState waiting,
        int lastAttempt,
        List<Attempt> attempts,
        List<Prospect> prospects,
        List<Attempt> abandoned,
        @Nullable Outcome outcome,
        boolean deleting,
        @Nullable CheckRequest answers,
        @Nullable RestoreHold doubt) {
    /** The attempts that are not departing. */
    public List<Attempt> staying() {
        return attempts.stream().filter(attempt -> attempt.departure() == null).toList();
    }

    /** The first that stays, which is the only one of a bundle that keeps together. */
    public @Nullable Attempt attempt() {
        return attempts.stream()
                .filter(attempt -> attempt.departure() == null)
                .findFirst()
                .orElse(null);
    }

    /** That attempt, unless it has left its cluster. */
    public Optional<Attempt> presence() {
        return Optional.ofNullable(attempt()).filter(current -> current.goal() != Order.Goal.NONE);
    }

    public Optional<Attempt> attemptIn(String cluster) {
        return present().filter(attempt -> attempt.cluster().equals(cluster)).findFirst();
    }

    /** Every attempt that may have room or objects in its cluster. */
    public List<Attempt> presences() {
        return Stream.of(present(), prospects.stream().map(Prospect::attempt), abandoned.stream())
                .flatMap(Function.identity())
                .toList();
    }

    public Optional<Attempt> presenceIn(String cluster) {
        return presences().stream()
                .filter(present -> present.cluster().equals(cluster))
                .findFirst();
    }

    /** Whether it is over and has nothing in any cluster, so that nothing can happen to it unasked. */
    public boolean settled() {
        return outcome != null && rollout.previous() == null && presences().isEmpty();
    }

    /** When it finished, if it has and nothing of it runs on. */
    public Optional<Instant> idleSince() {
        return Optional.ofNullable(outcome)
                .filter(unused -> rollout.previous() == null && present().noneMatch(Workload::outlivesOutcome))
                .map(Outcome::at);
    }

    /** When its retention began. It has none while it is being deleted, or is held after a restore. */
    public Optional<Instant> retainedSince() {
        return idleSince().filter(unused -> !deleting && (doubt == null || settled()));
    }

    private static boolean outlivesOutcome(Attempt current) {
        return !current.content().finishes() || (current.stands() && !current.isOver());
    }

    /** The cluster in which its deletion leaves objects that a later bundle is to take up. */
    public Optional<String> keepsObjectsIn() {
        return staying().stream()
                .filter(attempt -> attempt.content().keepsObjects()
                        && attempt.content().placement().replicas() == Spread.TOGETHER)
                .map(Attempt::cluster)
                .findFirst()
                .or(() -> Optional.ofNullable(waiting.keptIn()).filter(unused -> attempts.isEmpty()));
    }

    /** An earlier workload of its name has left objects in this cluster. */
    public Workload following(String cluster) {
        return with(waiting.following(cluster));
    }

    public Workload markedDeleting() {
        return edited(draft -> {
            draft.deleting = true;
            draft.rollout = Rollout.NONE;
        });
    }

    public List<Prospect> candidates() {
        return prospects.stream().filter(Prospect::isCandidate).toList();
    }

    /** The objects, in a cluster with these labels, of the update or the return that is yet to reach the attempt. */
    public Set<NamedObject> objectsAwaitedBy(Attempt attempt, Map<String, String> labels) {
        Revision next = rollout.reverting() ? requireNonNull(rollout.previous()) : revision;
        if (!(isLive() || rollout.reverting()) || attempt.isAt(next)) {
            return Set.of();
        }
        ClusterOverrides cut = new ClusterOverrides(next.content().variants().selectedBy(labels), Map.of(), Set.of());
        return Set.copyOf(next.content().cutTo(cut).objects());
    }

    /** The clusters that have the latest revision, and have lost the labels that it selects. */
    List<String> deselected() {
        return staying().stream()
                .filter(attempt -> attempt.deselected() && attempt.stands() && attempt.isAt(revision))
                .map(Attempt::cluster)
                .toList();
    }

    /** The attempts that have not left their clusters. */
    Stream<Attempt> present() {
        return attempts.stream().filter(attempt -> attempt.goal() != Order.Goal.NONE);
    }

    /** Whether its latest revision may still come to run. */
    boolean isLive() {
        return outcome == null && !deleting;
    }

    /** Whether some cluster runs the latest revision, or is about to. */
    boolean hasBegun() {
        return attempts.stream().anyMatch(attempt -> attempt.stands() && attempt.isAt(revision));
    }

    /** The revision that new copies are made of: the last that had its permit, unless its rollout has halted. */
    Optional<Revision> kept() {
        boolean usable = isLive() && permit.granted();
        return usable && (rollout.halt() == null || rollout.previous() == null)
                ? Optional.of(revision)
                : Optional.ofNullable(rollout.previous());
    }

    /** The latest or the previous. */
    Revision revision(int number) {
        return number == revision.number() ? revision : requireNonNull(rollout.previous());
    }

    Placement placement() {
        return revision.content().placement();
    }

    Workload with(Revision next) {
        return edited(draft -> draft.revision = next);
    }

    Workload with(QueueState next) {
        return edited(draft -> draft.waiting = next);
    }

    Workload with(Permit next) {
        return edited(draft -> draft.permit = next);
    }

    Workload with(Rollout next) {
        return edited(draft -> draft.rollout = next);
    }

    /** Adds the attempt, or replaces its earlier state. */
    Workload with(Attempt next) {
        return edited(draft -> {
            draft.attempts = Stream.concat(others(attempts, next), Stream.of(next))
                    .sorted(Comparator.comparingInt(Attempt::number))
                    .toList();
            draft.lastAttempt = Math.max(lastAttempt, next.number());
        });
    }

    /** Changes every attempt that has not left its cluster. */
    Workload withEach(UnaryOperator<Attempt> change) {
        return edited(draft -> draft.attempts = attempts.stream()
                .map(attempt -> attempt.goal() == Order.Goal.NONE ? attempt : change.apply(attempt))
                .toList());
    }

    /** Adds the prospect, or replaces the one in its cluster. No agent hears of a hold, so it uses up no number. */
    Workload with(Prospect next) {
        return edited(draft -> {
            draft.prospects = Stream.concat(without(next).prospects.stream(), Stream.of(next))
                    .sorted(Comparator.comparingInt(
                            prospect -> prospect.attempt().number()))
                    .toList();
            draft.lastAttempt =
                    next.isCandidate() ? Math.max(lastAttempt, next.attempt().number()) : lastAttempt;
        });
    }

    /**
     * Whatever ends a revision also gives up its prospects. The previous one is kept up, unless this one has wholly
     * taken its place.
     */
    Workload with(Outcome end) {
        Revision previous = rollout.previous();
        boolean runsOn = previous != null
                && (!permit.granted()
                        || attempts.stream().anyMatch(attempt -> attempt.stands() && attempt.isAt(previous)));
        return releasingAll().edited(draft -> {
            draft.outcome = end;
            draft.revision = end.succeeded() ? revision.withLastGood(null) : revision;
            draft.rollout = runsOn ? new Rollout(previous, null) : Rollout.NONE;
        });
    }

    Workload doubted(@Nullable RestoreHold next) {
        return edited(draft -> draft.doubt = next);
    }

    /** An attempt with this number has been made. */
    Workload counting(int number) {
        return edited(draft -> draft.lastAttempt = Math.max(lastAttempt, number));
    }

    Workload withOnly(List<Attempt> known) {
        return edited(draft -> {
            draft.attempts = known;
            draft.prospects = List.of();
            draft.abandoned = List.of();
        });
    }

    Workload without(Attempt gone) {
        return edited(draft -> draft.attempts = others(attempts, gone).toList());
    }

    Workload without(Prospect gone) {
        return edited(draft -> draft.prospects = prospects.stream()
                .filter(other -> !other.cluster().equals(gone.cluster()))
                .toList());
    }

    /** A hold just ends. A candidate has stand-ins to remove. */
    Workload releasing(Prospect prospect) {
        return prospect.isCandidate()
                ? without(prospect).withAbandoned(prospect.attempt().to(Order.Goal.RELEASE))
                : without(prospect);
    }

    Workload releasingAll() {
        Workload rest = this;
        for (Prospect prospect : prospects) {
            rest = rest.releasing(prospect);
        }
        return rest;
    }

    Workload abandoning(Attempt left) {
        // The runs of a revision that a rerun replaces are meant to run again.
        boolean remembered = placement().replicas() == Spread.DUPLICATED
                && left.departure() != null
                && (!revision.afresh() || left.isAt(revision));
        return (remembered ? with(revision.after(List.of(left))) : this)
                .without(left)
                .withAbandoned(left.to(Order.Goal.REMOVE));
    }

    Workload withAbandoned(Attempt next) {
        return edited(draft -> draft.abandoned =
                Stream.concat(others(abandoned, next), Stream.of(next)).toList());
    }

    Workload ridOf(Attempt removed) {
        return edited(draft -> draft.abandoned = others(abandoned, removed).toList());
    }

    /** No later attempt runs again the Pods and Jobs that this one has finished. */
    Workload inheriting(Attempt departing) {
        Revision previous = rollout.previous();
        List<RunnableStatus> runs = departing.sighting().runnables();
        return edited(draft -> {
            draft.revision = revision.inheriting(runs);
            draft.rollout = new Rollout(
                    previous == null ? null : previous.inheriting(runs), rollout.halt(), rollout.reverting());
        });
    }

    Workload revised(Event.Submitted submitted, boolean afresh, Instant now) {
        boolean proved = attempts.stream().anyMatch(attempt -> attempt.isAt(revision) && attempt.wasDone());
        Optional<Revision> previous = Optional.ofNullable(rollout.previous())
                .filter(unused -> !proved)
                .or(this::kept)
                .filter(service -> !afresh && !service.content().finishes())
                .filter(unused -> attempts.stream().anyMatch(Attempt::stands));
        return releasingAll().edited(draft -> {
            Inheritance inherited =
                    afresh ? Inheritance.ofRerun(this, submitted.content()) : Inheritance.of(this, submitted.content());
            Revision good = afresh ? null : LastGood.beforeNext(this);
            draft.revision = Revision.of(revision.number() + 1, submitted, afresh, inherited)
                    .with(Inheritance.ofDuplicates(this, submitted.content(), afresh))
                    .withLastGood(good)
                    .overtaking(good == null ? null : LastGood.overtakenByNext(this));
            draft.rollout = new Rollout(previous.orElse(null), null);
            draft.permit = permit.next(previous.or(() -> Optional.ofNullable(good))
                    .map(kept -> ClusterPermits.permitOf(this, kept))
                    .orElse(null));
            draft.waiting = QueueState.from(now).following(attempts.isEmpty() ? waiting.keptIn() : null);
            draft.outcome = null;
        });
    }

    private static Stream<Attempt> others(List<Attempt> all, Attempt one) {
        return all.stream().filter(other -> other.number() != one.number());
    }

    private Workload edited(Consumer<Draft> edit) {
        Draft draft = new Draft();
        edit.accept(draft);
        return new Workload(
                id,
                key,
                createdAt,
                draft.revision,
                draft.rollout,
                draft.permit,
                draft.waiting,
                draft.lastAttempt,
                draft.attempts,
                draft.prospects,
                draft.abandoned,
                draft.outcome,
                draft.deleting,
                answers,
                draft.doubt);
    }

    /** The parts that can change. */
    private final class Draft {
        Revision revision = revision();
        Rollout rollout = rollout();
        Permit permit = permit();
        QueueState waiting = waiting();
        int lastAttempt = lastAttempt();
        List<Attempt> attempts = attempts();
        List<Prospect> prospects = prospects();
        List<Attempt> abandoned = abandoned();

        @Nullable
        Outcome outcome = outcome();

        boolean deleting = deleting();

        @Nullable
        RestoreHold doubt = doubt();
    }
}
