package dev.federation.server.feature.checks.kind.http;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.Subject;
import dev.federation.server.feature.checks.kind.outgoing.Endpoint;
import dev.federation.server.feature.checks.kind.outgoing.Reply;
import dev.federation.server.feature.checks.kind.outgoing.Round;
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

/** Posts the question until the receiver has taken it. */
record HttpCheck(Endpoint endpoint, Signer signer, Callbacks callbacks, Scheduler time) implements Check {
    private static final List<Duration> BACKOFF =
            Stream.of(1, 2, 4, 8, 16, 30).map(Duration::ofSeconds).toList();

    /** The request's body. */
    record Description(
            UUID id,
            String check,
            String namespace,
            String name,
            int revision,
            String cluster,
            List<String> images,
            Map<String, String> labels,
            String deadline,
            Callbacks.@Nullable Address callback) {}

    @Override
    public Flux<CheckResult> ask(Subject subject) {
        byte[] body = Json.MAPPER.writeValueAsBytes(describe(subject));
        return callbacks.orCallback(
                subject.question().id(), endpoint.host(), Round.play(time, round -> post(subject, body, round)));
    }

    private Description describe(Subject subject) {
        CheckRequest question = subject.question();
        return new Description(
                question.id(),
                question.check(),
                question.key().namespace(),
                question.key().name(),
                question.revision(),
                question.cluster(),
                subject.images(),
                new TreeMap<>(subject.labels()),
                question.deadline().toString(),
                callbacks.addressOf(question.id()));
    }

    private Mono<Round> post(Subject subject, byte[] body, long round) {
        Map<String, String> headers =
                new HashMap<>(signer.headers(subject.question().id(), Round.now(time), body));
        headers.put("Content-Type", "application/json");
        return endpoint.post(subject, headers, body).map(reply -> judge(reply, round));
    }

    private Round judge(Reply reply, long round) {
        if (!(reply instanceof Reply.Received received)) {
            return retry(((Reply.None) reply).problem(), reply, round);
        }
        int status = received.status();
        if (status / 100 == 5 || status == 408 || status == 429) {
            return retry(received.answered(), reply, round);
        }
        if (status / 100 != 2) {
            return Round.last(failed(received.answered()));
        }
        return Round.last(status == 202 ? accepted(received) : answered(received));
    }

    private Round retry(String problem, Reply reply, long round) {
        Duration pause = reply.pause(BACKOFF.get((int) Math.min(round, BACKOFF.size() - 1)), Round.now(time));
        return Round.again(endpoint.host() + " " + problem + "; asking again after " + Durations.format(pause), pause);
    }

    private CheckResult accepted(Reply.Received reply) {
        if (!callbacks.possible()) {
            return failed("answered 202, but cannot call back, since federation.advertise-url is not set");
        }
        String message = reply.json().path("message").stringValue("");
        return CheckResult.pending(
                "waiting for " + endpoint.host() + " to call back" + (message.isBlank() ? "" : ": " + message));
    }

    private CheckResult answered(Reply.Received reply) {
        if (reply.tooLarge()) {
            return failed(Reply.Received.TOO_LARGE);
        }
        if (!reply.json().isObject()) {
            return failed(reply.answered() + " without a JSON object that has an outcome");
        }
        try {
            return Answer.read(Field.of(reply.json())).by(endpoint.host());
        } catch (InvalidField wrong) {
            return failed(reply.answered() + ", but its " + wrong.path() + " " + wrong.problem());
        }
    }

    private CheckResult failed(String problem) {
        return CheckResult.failed(endpoint.host() + " " + problem, endpoint.host());
    }
}
