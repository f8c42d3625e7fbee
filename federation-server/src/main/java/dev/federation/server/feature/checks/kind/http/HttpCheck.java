package dev.federation.server.feature.checks.kind.http;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.feature.checks.outgoing.CallResult;
import dev.federation.server.feature.checks.outgoing.CheckEndpoint;
import dev.federation.server.feature.checks.outgoing.PollResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Posts the check request, and retries until the receiver has answered or accepted it. */
record HttpCheck(CheckEndpoint endpoint, WebhookSigner signer, PendingCallbacks callbacks, Scheduler time)
        implements Check {
    private static final List<Duration> BACKOFF =
            Stream.of(1, 2, 4, 8, 16, 30).map(Duration::ofSeconds).toList();

    /** The request's body. */
    record Payload(
            UUID id,
            String check,
            String namespace,
            String name,
            int revision,
            String cluster,
            List<String> images,
            Map<String, String> labels,
            String deadline,
            PendingCallbacks.@Nullable Address callback) {}

    @Override
    public Flux<CheckResult> run(CheckInput input) {
        byte[] body = Json.MAPPER.writeValueAsBytes(describe(input));
        return callbacks.orCallback(
                input.request().id(),
                endpoint.host(),
                PollResult.poll(time, callNumber -> post(input, body, callNumber)));
    }

    private Payload describe(CheckInput input) {
        CheckRequest request = input.request();
        return new Payload(
                request.id(),
                request.check(),
                request.key().namespace(),
                request.key().name(),
                request.revision(),
                request.cluster(),
                input.images(),
                new TreeMap<>(input.labels()),
                request.deadline().toString(),
                callbacks.addressOf(request.id()));
    }

    private Mono<PollResult> post(CheckInput input, byte[] body, long callNumber) {
        Map<String, String> headers =
                new HashMap<>(signer.headers(input.request().id(), PollResult.now(time), body));
        headers.put("Content-Type", "application/json");
        return endpoint.post(input, headers, body).map(reply -> interpret(reply, callNumber));
    }

    private PollResult interpret(CallResult reply, long callNumber) {
        if (!(reply instanceof CallResult.Received received)) {
            return retry(((CallResult.NoReply) reply).problem(), reply, callNumber);
        }
        int status = received.status();
        if (status / 100 == 5 || status == 408 || status == 429) {
            return retry(received.answered(), reply, callNumber);
        }
        if (status / 100 != 2) {
            return PollResult.last(failed(received.answered()));
        }
        return PollResult.last(status == 202 ? accepted(received) : answered(received));
    }

    private PollResult retry(String problem, CallResult reply, long callNumber) {
        Duration pause = reply.pause(BACKOFF.get((int) Math.min(callNumber, BACKOFF.size() - 1)), PollResult.now(time));
        return PollResult.again(
                endpoint.host() + " " + problem + "; asking again after " + Durations.format(pause), pause);
    }

    private CheckResult accepted(CallResult.Received reply) {
        if (!callbacks.possible()) {
            return failed("answered 202, but cannot call back, since federation.advertise-url is not set");
        }
        String message = reply.json().path("message").stringValue("");
        return CheckResult.pending(
                "waiting for " + endpoint.host() + " to call back" + (message.isBlank() ? "" : ": " + message));
    }

    private CheckResult answered(CallResult.Received reply) {
        if (reply.tooLarge()) {
            return failed(CallResult.Received.TOO_LARGE);
        }
        if (!reply.json().isObject()) {
            return failed(reply.answered() + " without a JSON object that has an outcome");
        }
        try {
            return HttpCheckAnswer.read(Field.of(reply.json())).by(endpoint.host());
        } catch (InvalidField wrong) {
            return failed(reply.answered() + ", but its " + wrong.path() + " " + wrong.problem());
        }
    }

    private CheckResult failed(String problem) {
        return CheckResult.failed(endpoint.host() + " " + problem, endpoint.host());
    }
}
