package dev.federation.server.lifecycle;

import dev.federation.api.placement.Placement;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the server knows of a workload.
 *
 * @param revision the latest; the attempt may still run an earlier one
 * @param attempts how many have been made
 * @param prospects only while it has no attempt: one hold, or the candidates of a race
 * @param abandoned earlier attempts that were left without waiting, and are removed once their clusters are back
 * @param answers for the Job of a check, the question that its outcome answers
 * @param doubt set from a restore until its state is confirmed
 */
public record Workload(
        UUID id,
        WorkloadKey key,
        Instant createdAt,
        Revision revision,
        Permit permit,
        Waiting waiting,
        int attempts,
        @Nullable Attempt attempt,
        List<Prospect> prospects,
        List<Attempt> abandoned,
        @Nullable Outcome outcome,
        boolean deleting,
        @Nullable Question answers,
        @Nullable Doubt doubt) {

    /** The attempt, unless it has left its cluster. */
    public Optional<Attempt> presence() {
        return Optional.ofNullable(attempt).filter(current -> current.goal() != Order.Goal.NONE);
    }

    /** Every attempt that may have room or objects in its cluster. No two are in the same one. */
    public List<Attempt> presences() {
        return Stream.of(presence().stream(), prospects.stream().map(Prospect::attempt), abandoned.stream())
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
        return outcome != null && presences().isEmpty();
    }

    /** When it finished, if it has and nothing of it runs on. */
    public Optional<Instant> idleSince() {
        return Optional.ofNullable(outcome)
                .filter(unused -> presence().filter(Workload::outlivesOutcome).isEmpty())
                .map(Outcome::at);
    }

    private static boolean outlivesOutcome(Attempt current) {
        return !current.content().finishes() || (current.stands() && !current.isOver());
    }

    public Workload markedDeleting() {
        return edited(draft -> draft.deleting = true);
    }

    /** Whether its latest revision may still come to run. */
    boolean isLive() {
        return outcome == null && !deleting;
    }

    Placement placement() {
        return revision.content().placement();
    }

    public List<Prospect> candidates() {
        return prospects.stream().filter(Prospect::isCandidate).toList();
    }

    Workload with(Waiting next) {
        return edited(draft -> draft.waiting = next);
    }

    Workload with(Permit next) {
        return edited(draft -> draft.permit = next);
    }

    Workload with(Attempt next) {
        return edited(draft -> {
            draft.attempt = next;
            draft.attempts = Math.max(attempts, next.number());
        });
    }

    /** Adds the prospect, or replaces the one in its cluster. No agent hears of a hold, so it uses up no number. */
    Workload with(Prospect next) {
        return edited(draft -> {
            draft.prospects = Stream.concat(without(next).prospects.stream(), Stream.of(next))
                    .sorted(Comparator.comparingInt(
                            prospect -> prospect.attempt().number()))
                    .toList();
            draft.attempts =
                    next.isCandidate() ? Math.max(attempts, next.attempt().number()) : attempts;
        });
    }

    /** Whatever ends a revision also gives up its prospects. */
    Workload with(Outcome end) {
        return releasingAll().edited(draft -> draft.outcome = end);
    }

    Workload doubted(@Nullable Doubt next) {
        return edited(draft -> draft.doubt = next);
    }

    /** An attempt with this number has been made. */
    Workload counting(int number) {
        return edited(draft -> draft.attempts = Math.max(attempts, number));
    }

    Workload withOnlyItsAttempt() {
        return edited(draft -> {
            draft.prospects = List.of();
            draft.abandoned = List.of();
        });
    }

    Workload withoutAttempt() {
        return edited(draft -> draft.attempt = null);
    }

    Workload without(Prospect gone) {
        return edited(draft -> draft.prospects = prospects.stream()
                .filter(other -> !other.cluster().equals(gone.cluster()))
                .toList());
    }

    /** A hold just ends. A candidate has stand-ins to remove. */
    Workload releasing(Prospect prospect) {
        return prospect.isCandidate()
                ? without(prospect).leaving(prospect.attempt().to(Order.Goal.RELEASE))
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
        return withoutAttempt().leaving(left.to(Order.Goal.REMOVE));
    }

    Workload withAbandoned(Attempt next) {
        return ridOf(next).leaving(next);
    }

    Workload ridOf(Attempt removed) {
        return edited(draft -> draft.abandoned = abandoned.stream()
                .filter(other -> other.number() != removed.number())
                .toList());
    }

    Workload revised(Event.Submitted submitted, boolean afresh, Instant now) {
        return releasingAll().edited(draft -> {
            Inheritance inherited = afresh ? Inheritance.NOTHING : Inheritance.of(this, submitted.content());
            draft.revision =
                    new Revision(revision.number() + 1, submitted.content(), afresh, inherited, submitted.request());
            draft.permit = Permit.NO_CHECKS;
            draft.waiting = Waiting.from(now);
            draft.outcome = null;
        });
    }

    private Workload leaving(Attempt left) {
        return edited(draft -> draft.abandoned =
                Stream.concat(abandoned.stream(), Stream.of(left)).toList());
    }

    private Workload edited(Consumer<Draft> edit) {
        Draft draft = new Draft();
        edit.accept(draft);
        return new Workload(
                id,
                key,
                createdAt,
                draft.revision,
                draft.permit,
                draft.waiting,
                draft.attempts,
                draft.attempt,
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
        Permit permit = permit();
        Waiting waiting = waiting();
        int attempts = attempts();

        @Nullable
        Attempt attempt = attempt();

        List<Prospect> prospects = prospects();
        List<Attempt> abandoned = abandoned();

        @Nullable
        Outcome outcome = outcome();

        boolean deleting = deleting();

        @Nullable
        Doubt doubt = doubt();
    }
}
