package dev.federation.server.core.workload;

import dev.federation.api.model.placement.PermitTerms;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Holds a revision back until its checks have passed. Whatever is not a pass lets nothing through. */
final class Permitting {
    private Permitting() {}

    /** Present while the checks have been asked, and some have yet to pass before the revision can go anywhere. */
    static Optional<Permit.Asking> awaited(Workload workload) {
        Permit permit = workload.permit();
        if (permit.granted() || !workload.isLive()) {
            return Optional.empty();
        }
        if (!permit.hasPassed()) {
            return Optional.ofNullable(permit.asking());
        }
        Duration timeout = workload.placement().permit().timeout();
        return ClusterPermits.awaited(workload, workload.revision()).stream()
                .min(Comparator.comparingInt(jobs -> jobs.permit().number()))
                .map(jobs -> new Permit.Asking(jobs.cluster(), jobs.deadline().minus(timeout), jobs.deadline()));
    }

    /**
     * A cluster has room. A first placement keeps it meanwhile; an update has the room of what it replaces. The checks
     * of a bundle that is spread are asked once, about the first of its clusters. Job checks come later.
     */
    static Transition ask(Workload workload, Event.Placed placed, Instant now) {
        PermitTerms terms = workload.placement().permit();
        Workload holding = workload.attempts().isEmpty() ? holding(workload, placed, now) : workload;
        if (workload.permit().asking() != null) {
            return Transition.to(holding);
        }
        return Transition.to(holding.with(
                        workload.permit().asked(new Permit.Asking(placed.cluster(), now, now.plus(terms.timeout())))))
                .noting(new HistoryEntry(
                        now, "Waiting", "Asking " + listed(workload.permit().unpassed()), placed.cluster(), null));
    }

    static Workload holding(Workload workload, Event.Placed placed, Instant now) {
        Attempt held = Attempt.next(workload, placed, Order.Goal.HOLD);
        return workload.with(
                new Prospect(held, now.plus(held.content().placement().permit().holdFor()), null));
    }

    /** Brings whatever is still to be let through into line with its namespace's definitions. */
    static Transition under(Workload workload, List<CheckRule> rules, Instant now) {
        boolean open = workload.isLive() && !workload.permit().granted() && workload.answers() == null;
        return (open ? redefined(workload, rules, now) : Transition.to(workload))
                .then(next -> JobChecks.under(next, rules, now));
    }

    private static Transition redefined(Workload workload, List<CheckRule> rules, Instant now) {
        Permit permit = workload.permit();
        List<String> named = workload.placement().permit().checks();
        NavigableMap<String, CheckState> checks = new TreeMap<>();
        for (CheckRule rule : rules) {
            if (rule.required() || named.contains(rule.name())) {
                checks.put(
                        rule.name(),
                        permit.find(rule.name())
                                .map(known -> known.under(rule))
                                .orElseGet(() -> CheckState.unanswered(rule)));
            }
        }
        for (CheckState known : permit.shown()) {
            if (named.contains(known.name()) && !checks.containsKey(known.name())) {
                if (!known.hasPassed()) {
                    return fail(workload, known.failed("Its definition was deleted", now), now);
                }
                checks.put(known.name(), known);
            }
        }
        Permit redefined = permit.with(List.copyOf(checks.values()));
        Permit next = redefined.withClusters(permit.clusters().stream()
                .map(cluster -> cluster.under(redefined.jobs()))
                .toList());
        // It had passed and was only looking for room, so the old deadline says nothing about the new check.
        boolean startsOver = permit.hasPassed() && !next.hasPassed();
        return Transition.to(startsOver ? workload.releasingAll().with(next.asked(null)) : workload.with(next));
    }

    /** A verdict that is no longer wanted changes nothing. */
    static Transition onVerdict(Workload workload, Event.Judged judged, Instant now) {
        CheckRequest question = judged.question();
        if (!Needs.awaits(workload, question)) {
            return Transition.to(workload);
        }
        return JobChecks.onVerdict(workload, judged, now)
                .or(() -> workload.permit()
                        .find(question.check())
                        .filter(check -> !check.isJob() && !hasTimedOut(workload, now))
                        .map(check -> take(workload, check, judged.verdict(), now)))
                .orElse(Transition.to(workload));
    }

    /** An answer may come before the check is asked, and a pass may be taken back until the revision has used it. */
    static Transition onAnswer(Workload workload, Event.Answered answer, Instant now) {
        int revision = workload.revision().number();
        if (answer.revision() != revision) {
            throw conflict("Workload " + workload.key() + " is at revision " + revision
                    + ", and an answer for revision " + answer.revision() + " does not count for that");
        }
        CheckState check = workload.permit()
                .find(answer.check())
                .orElseThrow(() -> new DeclinedException(
                        DeclinedException.Why.NOT_FOUND,
                        "Revision " + revision + " of workload " + workload.key() + " has no check " + answer.check()));
        if (check.rule().type() != CheckType.EXTERNAL) {
            throw conflict("Check " + check.name() + " is of type "
                    + check.rule().type() + "; only an external check is answered here");
        }
        if (check.outcome() == answer.verdict().outcome()) {
            return Transition.to(workload);
        }
        Optional<String> tooLate = tooLate(workload, now);
        if (tooLate.isPresent()) {
            throw conflict("Check " + check.name() + " of workload " + workload.key() + " can no longer be answered: "
                    + tooLate.get());
        }
        return take(workload, check, answer.verdict(), now);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        if (hasTimedOut(workload, now)) {
            String within =
                    "within " + Durations.format(workload.placement().permit().timeout());
            Permit permit = workload.permit();
            String message = "Did not pass " + within + ": " + listed(permit.unpassed());
            for (CheckState check : permit.unpassed()) {
                permit = permit.with(check.timedOut(within, now));
            }
            return Optional.of(Transition.to(stopped(workload.with(permit), Outcome.PERMIT_TIMEOUT, message, now)));
        }
        return JobChecks.atDeadline(workload, now)
                .or(() -> hold(workload)
                        .filter(hold -> !hold.until().isAfter(now))
                        .map(hold -> giveRoomBack(
                                workload,
                                "It has been held for "
                                        + Durations.format(hold.attempt()
                                                .content()
                                                .placement()
                                                .permit()
                                                .holdFor()),
                                now)));
    }

    static Transition giveRoomBack(Workload workload, String why, Instant now) {
        return hold(workload)
                .map(hold -> workload.permit().hasPassed()
                                && ClusterPermits.awaited(workload).isEmpty()
                        ? Transition.to(workload.releasingAll())
                        : Transition.to(workload.releasingAll())
                                .noting(new HistoryEntry(now, "RoomGivenBack", why, hold.cluster(), null)))
                .orElse(Transition.to(workload));
    }

    static Optional<Prospect> hold(Workload workload) {
        return workload.prospects().stream()
                .filter(prospect -> !prospect.isCandidate())
                .findFirst();
    }

    static String listed(List<CheckState> checks) {
        return (checks.size() == 1 ? "check " : "checks ")
                + checks.stream().map(CheckState::describe).collect(Collectors.joining(", "));
    }

    private static Transition take(Workload workload, CheckState before, CheckResult verdict, Instant now) {
        CheckState check = before.answered(verdict, now);
        if (check.outcome() == CheckOutcome.FAILED) {
            return fail(workload, check, now);
        }
        Workload next = workload.with(workload.permit().with(check));
        return check.hasPassed() ? Transition.to(next, now, "CheckPassed", told(check)) : Transition.to(next);
    }

    private static Transition fail(Workload workload, CheckState check, Instant now) {
        return Transition.to(
                stopped(workload.with(workload.permit().with(check)), Outcome.CHECK_FAILED, told(check), now));
    }

    static String told(CheckState check) {
        return "Check " + check.name() + (check.hasPassed() ? " passed" : " failed")
                + (check.by() == null ? "" : ", by " + check.by())
                + (check.message() == null ? "" : ": " + check.message());
    }

    static Workload stopped(Workload workload, String reason, String message, Instant now) {
        String previous = !workload.permit().granted() && workload.present().anyMatch(Attempt::stands)
                ? ". The previous revision stays as it is"
                : "";
        return workload.with(Outcome.failure(reason, message + previous, now));
    }

    private static Optional<String> tooLate(Workload workload, Instant now) {
        Outcome outcome = workload.outcome();
        if (workload.deleting()) {
            return Optional.of("it is being deleted");
        }
        if (workload.permit().granted()) {
            return Optional.of("the revision has been let through already");
        }
        if (outcome != null) {
            return Optional.of(
                    "the revision has failed (" + outcome.reason() + "); send it with rerun=true to ask again");
        }
        return hasTimedOut(workload, now) ? Optional.of("its permit has timed out") : Optional.empty();
    }

    private static boolean hasTimedOut(Workload workload, Instant now) {
        return awaited(workload)
                .filter(asking -> !asking.deadline().isAfter(now))
                .isPresent();
    }

    private static DeclinedException conflict(String message) {
        return new DeclinedException(DeclinedException.Why.CONFLICT, message);
    }
}
