package dev.federation.server.lifecycle;

import dev.federation.api.rest.CheckOutcome;

/**
 * What a check says.
 *
 * @param by who says so, as in {@code token 5f3a} or the host that was called
 */
public record Verdict(CheckOutcome outcome, String message, String by) {
    public static Verdict pending(String message) {
        return new Verdict(CheckOutcome.PENDING, message, "");
    }

    public static Verdict passed(String message, String by) {
        return new Verdict(CheckOutcome.PASSED, message, by);
    }

    public static Verdict failed(String message, String by) {
        return new Verdict(CheckOutcome.FAILED, message, by);
    }

    public boolean isFinal() {
        return outcome != CheckOutcome.PENDING;
    }
}
