package dev.federation.server.feature.checks;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Excerpt;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import java.util.stream.Stream;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Where a person or another pipeline answers an external check. */
@RestController
final class ExternalCheckRoute {
    private final ControlLoop loop;

    ExternalCheckRoute(ControlLoop loop) {
        this.loop = loop;
    }

    @PutMapping("/api/v1/namespaces/{namespace}/workloads/{name}/checks/{check}")
    @ApiOperation(
            id = "answerCheck",
            summary = "Answer a workload's external check",
            body = "CheckAnswer",
            replies = {"404", "409: The check is not open to an answer for this revision"})
    Mono<WorkloadView> answer(
            @PathVariable String namespace,
            @PathVariable String name,
            @PathVariable String check,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        CheckRoutes.key(namespace, check);
        return RequestBodies.json(exchange)
                .map(body -> read(check, body, caller))
                .flatMap(answer -> loop.ask(key, plane -> plane.checks().answer(key, answer)))
                .map(workload -> WorkloadViews.of(workload.get()));
    }

    private static Event.Answered read(String check, Field body, Caller caller) {
        body.only("revision", "outcome", "message");
        Field revision = body.get("revision");
        if (!revision.present()) {
            throw revision.invalid("is required, so that the answer cannot pass other content than was looked at");
        }
        if (revision.integer(0) < 1) {
            throw revision.invalid("must be at least 1");
        }
        CheckResult result = new CheckResult(
                body.get("outcome").parsed(ExternalCheckRoute::outcome),
                body.get("message").text(""),
                caller.subject());
        return new Event.Answered(revision.integer(0), check, result);
    }

    private static CheckOutcome outcome(String text) {
        return Stream.of(CheckOutcome.PASSED, CheckOutcome.FAILED)
                .filter(outcome -> outcome.toString().equals(text))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("must be Passed or Failed, not " + Excerpt.quoted(text)));
    }
}
