package dev.federation.server.feature.checks.kind.http;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.server.core.workload.CheckResult;

/** The outcome that an {@code http} check's receiver sends, in its reply or in a callback. */
record HttpCheckAnswer(CheckOutcome outcome, String message) {
    static HttpCheckAnswer read(Field body) {
        Field outcome = body.get("outcome");
        String message = body.get("message").text("");
        return switch (outcome.text()) {
            case "Passed" -> new HttpCheckAnswer(CheckOutcome.PASSED, message);
            case "Failed" -> new HttpCheckAnswer(CheckOutcome.FAILED, message);
            default -> throw outcome.invalid("must be Passed or Failed");
        };
    }

    CheckResult by(String host) {
        return new CheckResult(outcome, message, host);
    }
}
