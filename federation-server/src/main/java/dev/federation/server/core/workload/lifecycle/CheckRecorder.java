package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.rest.CheckType;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Stores which checks a revision has, and what they say. {@link PermitGate} acts on that. */
final class CheckRecorder {
    private CheckRecorder() {}

    /** New definitions apply to a revision that no cluster has yet, and to the Jobs that are being waited for. */
    static void definitions(WorkloadUpdate update, Event.ChecksDefined defined) {
        Workload workload = update.workload();
        if (workload.isLive() && !workload.wasSent() && workload.answers() == null) {
            update.set(redefined(workload, defined.rules(), update.now));
        }
        for (Permits.JobWait wait : Permits.jobWaits(update.workload())) {
            List<String> named = wait.revision().placement().permit().checks();
            List<CheckState> checks = wait.permit().checks().stream()
                    .flatMap(check -> redefinedJob(check, defined.rules(), named.contains(check.name()), update.now))
                    .toList();
            if (!checks.equals(wait.permit().checks())) {
                store(update, wait, wait.permit().with(checks));
            }
        }
    }

    /** A result that is no longer wanted, or comes too late, changes nothing. */
    static void result(WorkloadUpdate update, Event.CheckReported judged) {
        Workload workload = update.workload();
        CheckResult result = judged.result();
        if (!Permits.awaits(workload, judged.request())) {
            return;
        }
        for (Permits.JobWait wait : Permits.jobWaits(workload)) {
            if (wait.request(workload).id().equals(judged.request().id())
                    && wait.deadline().isAfter(update.now)) {
                CheckState check = wait.check().answered(result, update.now);
                store(update, wait, wait.permit().with(check));
                if (check.hasPassed()) {
                    update.note(wait.cluster(), "CheckPassed", "Check " + check.name() + " passed, by " + result.by());
                }
                return;
            }
        }
        workload.permit()
                .find(judged.request().check())
                .filter(check -> !check.isJob() && !hasTimedOut(update))
                .ifPresent(check -> store(update, check.answered(result, update.now)));
    }

    /** An answer may come before the check is asked, and a pass may be taken back until the revision has used it. */
    static void externalAnswer(WorkloadUpdate update, Event.Answered answer) {
        Workload workload = update.workload();
        int revision = workload.revision().number();
        if (answer.revision() != revision) {
            throw DeclinedException.conflict("Workload " + workload.key() + " is at revision " + revision
                    + ", and an answer for revision " + answer.revision() + " does not count for that");
        }
        CheckState check = workload.permit().find(answer.check()).orElse(null);
        if (check == null) {
            throw new DeclinedException(
                    DeclinedException.Why.NOT_FOUND,
                    "Revision " + revision + " of workload " + workload.key() + " has no check " + answer.check());
        }
        if (check.rule().type() != CheckType.EXTERNAL) {
            throw DeclinedException.conflict("Check " + check.name() + " is of type "
                    + check.rule().type() + "; only an external check is answered here");
        }
        if (check.outcome() != answer.result().outcome()) {
            tooLate(update).ifPresent(why -> {
                throw DeclinedException.conflict("Check " + check.name() + " of workload " + workload.key()
                        + " can no longer be answered: " + why);
            });
            store(update, check.answered(answer.result(), update.now));
        }
    }

    static void store(WorkloadUpdate update, Permits.JobWait wait, ClusterPermit next) {
        Revision revision = update.revisions().get(wait.revision().number());
        update.set(revision.with(revision.permit().with(next)));
    }

    private static void store(WorkloadUpdate update, CheckState check) {
        update.set(update.workload().permit().with(check));
        if (check.hasPassed()) {
            update.note("CheckPassed", check.describeOutcome());
        }
    }

    private static Permit redefined(Workload workload, List<CheckRule> rules, Instant now) {
        Permit permit = workload.permit();
        List<String> named = workload.placement().permit().checks();
        Map<String, CheckState> checks = new TreeMap<>();
        rules.stream()
                .filter(rule -> rule.required() || named.contains(rule.name()))
                .forEach(rule -> checks.put(rule.name(), CheckState.under(rule, permit.checks())));
        for (CheckState known : permit.shown()) {
            if (named.contains(known.name()) && checks.putIfAbsent(known.name(), known) == null && !known.hasPassed()) {
                return permit.with(known.failed("Its definition was deleted", now));
            }
        }
        Permit next = permit.with(List.copyOf(checks.values()));
        List<CheckRule> jobs = next.jobs();
        next = next.withEach(one -> one.with(
                jobs.stream().map(rule -> CheckState.under(rule, one.checks())).toList()));
        // If the revision had passed and was only waiting for room, a new check is asked with a new deadline.
        return permit.hasPassed() && !next.hasPassed() ? next.asked(null) : next;
    }

    /** A check whose definition is gone fails if the Placement names it, and is dropped if it was only required. */
    private static Stream<CheckState> redefinedJob(
            CheckState check, List<CheckRule> rules, boolean named, Instant now) {
        if (check.hasPassed()) {
            return Stream.of(check);
        }
        for (CheckRule rule : rules) {
            if (rule.name().equals(check.name()) && rule.type() == CheckType.JOB && (named || rule.required())) {
                return Stream.of(CheckState.under(rule, List.of(check)));
            }
        }
        return named ? Stream.of(check.failed("No job check of this name is defined any more", now)) : Stream.empty();
    }

    private static Optional<String> tooLate(WorkloadUpdate update) {
        Outcome outcome = update.workload().outcome();
        if (update.workload().deleting()) {
            return Optional.of("it is being deleted");
        }
        if (update.workload().wasSent()) {
            return Optional.of("the revision has been let through already");
        }
        if (outcome != null) {
            return Optional.of(
                    "the revision has failed (" + outcome.reason() + "); send it with rerun=true to ask again");
        }
        return hasTimedOut(update) ? Optional.of("its permit has timed out") : Optional.empty();
    }

    private static boolean hasTimedOut(WorkloadUpdate update) {
        return update.hasPassed(Permits.awaited(update.workload()).map(Permit.Request::deadline));
    }
}
