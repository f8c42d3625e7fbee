package dev.federation.server.lifecycle;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.text.Excerpt;

/**
 * What a check says.
 *
 * @param by who says so, as in {@code token 5f3a} or the host that was called
 */
public record Verdict(CheckOutcome outcome, String message, String by) {
    private static final int LONGEST_MESSAGE = 1000;
    private static final int LONGEST_NAME = 300;

    /** The words come from outside, so they are cut short and put on one line. */
    public Verdict {
        message = Excerpt.of(message.strip().replaceAll("\\s+", " "), LONGEST_MESSAGE);
        by = Excerpt.of(by, LONGEST_NAME);
    }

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
