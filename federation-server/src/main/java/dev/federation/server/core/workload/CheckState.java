package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where one check stands for one revision. {@code by} is null unless someone has answered. */
public record CheckState(
        CheckRule rule,
        CheckOutcome outcome,
        @Nullable String message,
        @Nullable String by,
        @Nullable Instant at) {
    public static CheckState unanswered(CheckRule rule) {
        return new CheckState(rule, CheckOutcome.PENDING, null, null, null);
    }

    /** The check's state under this definition. A known outcome stays only if the check's settings are unchanged. */
    public static CheckState under(CheckRule rule, List<CheckState> known) {
        return known.stream()
                .filter(check ->
                        check.name().equals(rule.name()) && check.rule.edition().equals(rule.edition()))
                .findFirst()
                .map(check -> new CheckState(rule, check.outcome, check.message, check.by, check.at))
                .orElseGet(() -> unanswered(rule));
    }

    /** As in {@code checks approval, smoke (connection refused)}. */
    public static String list(List<CheckState> checks) {
        return (checks.size() == 1 ? "check " : "checks ")
                + checks.stream().map(CheckState::describe).collect(Collectors.joining(", "));
    }

    public String name() {
        return rule.name();
    }

    public boolean hasPassed() {
        return outcome == CheckOutcome.PASSED;
    }

    public boolean hasFailed() {
        return outcome == CheckOutcome.FAILED;
    }

    public boolean isJob() {
        return rule.type() == CheckType.JOB;
    }

    public CheckState answered(CheckResult result, Instant now) {
        String said = result.message().isEmpty() ? null : result.message();
        return result.isFinal()
                ? new CheckState(rule, result.outcome(), said, result.by(), now)
                : new CheckState(rule, outcome, said, null, null);
    }

    public CheckState failed(String why, Instant now) {
        return new CheckState(rule, CheckOutcome.FAILED, why, null, now);
    }

    public CheckState timedOut(String within, Instant now) {
        return failed("Did not pass " + within + (message == null ? "" : ": " + message), now);
    }

    /** Its name, and its last message if it has had one. */
    public String describe() {
        return message == null ? name() : name() + " (" + message + ")";
    }

    /** A sentence about a check that has passed or failed. */
    public String describeOutcome() {
        return "Check " + name() + (hasPassed() ? " passed" : " failed") + (by == null ? "" : ", by " + by)
                + (message == null ? "" : ": " + message);
    }

    List<CheckState> replacedIn(List<CheckState> states) {
        return states.stream()
                .map(one -> one.name().equals(name()) ? this : one)
                .toList();
    }
}
