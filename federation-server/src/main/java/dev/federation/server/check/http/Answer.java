package dev.federation.server.check.http;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.server.lifecycle.Verdict;

/** What the receiver says, in its reply or in a callback. */
record Answer(CheckOutcome outcome, String message) {
    static Answer read(Field body) {
        Field outcome = body.get("outcome");
        String message = body.get("message").text("");
        return switch (outcome.text()) {
            case "Passed" -> new Answer(CheckOutcome.PASSED, message);
            case "Failed" -> new Answer(CheckOutcome.FAILED, message);
            default -> throw outcome.invalid("must be Passed or Failed");
        };
    }

    Verdict by(String host) {
        return new Verdict(outcome, message, host);
    }
}
