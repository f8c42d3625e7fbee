package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.api.text.Excerpt;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.feature.checks.outgoing.CallResult;
import dev.federation.server.feature.checks.outgoing.CheckEndpoint;
import dev.federation.server.feature.checks.outgoing.PollResult;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import tools.jackson.databind.JsonNode;

/** Repeats the query until the threshold holds. No reply fails the check: only the permit's timeout does. */
record PrometheusCheck(
        CheckEndpoint endpoint, QueryTemplate query, Threshold threshold, Duration interval, Scheduler time)
        implements Check {
    private static final Map<String, String> FORM = Map.of("Content-Type", "application/x-www-form-urlencoded");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
    private static final int LONGEST_QUOTE = 200;

    /** One series' value. The name is the series' labels, and may be empty. */
    private record Sample(String name, String value) {
        static Sample of(JsonNode labels, JsonNode timeAndValue) {
            return new Sample(
                    labels.isEmpty() ? "" : Excerpt.of(labels.toString(), LONGEST_QUOTE),
                    timeAndValue.path(1).stringValue("not a number"));
        }

        double number() {
            return DECIMAL.matcher(value).matches() ? Double.parseDouble(value) : Double.NaN;
        }

        @Override
        public String toString() {
            return (name.isEmpty() ? "the value" : name) + " is " + Excerpt.of(value, LONGEST_QUOTE);
        }
    }

    @Override
    public Flux<CheckResult> run(CheckInput input) {
        return PollResult.poll(time, callNumber -> post(input));
    }

    private Mono<PollResult> post(CheckInput input) {
        String form = "query=" + URLEncoder.encode(query.fill(input), StandardCharsets.UTF_8);
        return endpoint.post(input, FORM, form.getBytes(StandardCharsets.UTF_8)).map(reply -> {
            CheckResult result = reply instanceof CallResult.Received received
                    ? interpret(received)
                    : pendingBecause(((CallResult.NoReply) reply).problem());
            return result.isFinal()
                    ? PollResult.last(result)
                    : new PollResult(result, reply.pause(interval, PollResult.now(time)));
        });
    }

    private CheckResult interpret(CallResult.Received reply) {
        JsonNode json = reply.json();
        String status = json.path("status").stringValue("");
        if (status.equals("error")) {
            return pendingBecause(reply.answered() + ": " + quoted(json.path("error")));
        }
        if (reply.status() != 200) {
            return pendingBecause(reply.answered());
        }
        if (!status.equals("success")) {
            return pendingBecause(
                    reply.tooLarge() ? CallResult.Received.TOO_LARGE : "did not answer as Prometheus does");
        }
        // A warning may mean that a store was not reached, so a series that breaks the threshold may be missing.
        if (!json.path("warnings").isEmpty()) {
            return pendingBecause("warns: " + quoted(json.path("warnings").path(0)));
        }
        JsonNode result = json.at("/data/result");
        JsonNode type = json.at("/data/resultType");
        return switch (type.stringValue("")) {
            case "scalar" -> compare(List.of(Sample.of(result.path("metric"), result)));
            case "vector" ->
                compare(result.valueStream()
                        .map(series -> Sample.of(series.path("metric"), series.path("value")))
                        .toList());
            default -> CheckResult.pending("the query gives a " + quoted(type) + ", not an instant vector or a scalar");
        };
    }

    private CheckResult compare(List<Sample> samples) {
        if (samples.isEmpty()) {
            return CheckResult.pending("the query finds no series");
        }
        List<Sample> off = samples.stream()
                .filter(sample -> !threshold.holdsFor(sample.number()))
                .toList();
        if (off.isEmpty()) {
            String message = samples.size() == 1
                    ? samples.get(0) + ", which is " + threshold
                    : "all " + samples.size() + " series are " + threshold;
            return CheckResult.passed(message, endpoint.host());
        }
        String count = samples.size() == 1 ? "" : " (" + off.size() + " of " + samples.size() + " series)";
        String finite = Double.isFinite(off.get(0).number()) ? "" : "a finite number ";
        return CheckResult.pending(off.get(0) + ", and must be " + finite + threshold + count);
    }

    private CheckResult pendingBecause(String problem) {
        return CheckResult.pending(endpoint.host() + " " + problem);
    }

    private static String quoted(JsonNode text) {
        return Excerpt.of(text.stringValue(""), LONGEST_QUOTE);
    }
}
