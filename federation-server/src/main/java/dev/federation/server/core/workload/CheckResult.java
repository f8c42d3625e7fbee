package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.text.Excerpt;

/**
 * What a check says.
 *
 * @param by who says so, as in {@code token 5f3a} or the host that was called
 */
public record CheckResult(CheckOutcome outcome, String message, String by) {
    private static final int LONGEST_MESSAGE = 1000;
    private static final int LONGEST_NAME = 300;

    /** The words come from outside, so they are cut short and put on one line. */
    public CheckResult {
        message = Excerpt.of(message.strip().replaceAll("\\s+", " "), LONGEST_MESSAGE);
        by = Excerpt.of(by, LONGEST_NAME);
    }

    public static CheckResult pending(String message) {
        return new CheckResult(CheckOutcome.PENDING, message, "");
    }

    public static CheckResult passed(String message, String by) {
        return new CheckResult(CheckOutcome.PASSED, message, by);
    }

    public static CheckResult failed(String message, String by) {
        return new CheckResult(CheckOutcome.FAILED, message, by);
    }

    public boolean isFinal() {
        return outcome != CheckOutcome.PENDING;
    }
}
