package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one check stands for one revision.
 *
 * @param by who answered; null while it is pending, and if nobody did in time
 */
public record CheckState(
        CheckRule rule,
        CheckOutcome outcome,
        @Nullable String message,
        @Nullable String by,
        @Nullable Instant at) {
    static CheckState unanswered(CheckRule rule) {
        return new CheckState(rule, CheckOutcome.PENDING, null, null, null);
    }

    String name() {
        return rule.name();
    }

    boolean hasPassed() {
        return outcome == CheckOutcome.PASSED;
    }

    boolean isJob() {
        return rule.type() == CheckType.JOB;
    }

    /** The states, with this in place of its check's earlier one. */
    List<CheckState> replacedIn(List<CheckState> states) {
        return states.stream()
                .map(state -> state.name().equals(name()) ? this : state)
                .toList();
    }

    CheckState under(CheckRule next) {
        return next.edition().equals(rule.edition())
                ? new CheckState(next, outcome, message, by, at)
                : unanswered(next);
    }

    CheckState answered(CheckResult verdict, Instant now) {
        String said = verdict.message().isEmpty() ? null : verdict.message();
        return verdict.isFinal()
                ? new CheckState(rule, verdict.outcome(), said, verdict.by(), now)
                : new CheckState(rule, outcome, said, null, null);
    }

    CheckState failed(String why, Instant now) {
        return new CheckState(rule, CheckOutcome.FAILED, why, null, now);
    }

    CheckState timedOut(String within, Instant now) {
        return failed("Did not pass " + within + (message == null ? "" : ": " + message), now);
    }

    /** Its name, and its last word if it has had one. */
    String describe() {
        return message == null ? name() : name() + " (" + message + ")";
    }
}
