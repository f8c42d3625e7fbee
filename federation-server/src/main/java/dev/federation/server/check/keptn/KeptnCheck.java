package dev.federation.server.check.keptn;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import dev.federation.server.check.Check;
import dev.federation.server.check.Subject;
import dev.federation.server.delegation.SideChannel;
import dev.federation.server.lifecycle.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Passes once the KeptnWorkloadVersion of every runnable has passed, and fails with the first that fails. */
record KeptnCheck(SideChannel agents, String cluster, String namespace) implements Check {
    /** A pending verdict must stand this long, so that a member which keeps changing its word costs no commits. */
    private static final Duration SETTLED = Duration.ofMillis(200);

    @Override
    public Flux<Verdict> ask(Subject subject) {
        List<String> names;
        try {
            names = subject.runnables().stream().map(KeptnName::of).distinct().toList();
        } catch (KeptnName.Underivable e) {
            return Flux.just(Verdict.failed(String.valueOf(e.getMessage()), "the server"));
        }
        if (names.isEmpty()) {
            return Flux.just(
                    Verdict.failed("The workload has no pods, so it has no KeptnWorkloadVersion", "the server"));
        }
        return Flux.combineLatest(names.stream().map(this::follow).toList(), this::together)
                .takeUntil(Verdict::isFinal)
                .switchMap(verdict -> verdict.isFinal()
                        ? Mono.just(verdict)
                        : Mono.just(verdict).delayElement(SETTLED))
                .distinctUntilChanged();
    }

    private Flux<Verdict> follow(String name) {
        String object = "KeptnWorkloadVersion " + namespace + "/" + name + " in cluster " + cluster;
        return agents.ask(cluster, new Request.WatchKeptn(namespace, name))
                .map(reply -> judge(object, reply))
                .startWith(Verdict.pending(object + ": its agent has yet to answer"))
                .takeUntil(Verdict::isFinal)
                .onBackpressureLatest();
    }

    private Verdict judge(String object, Reply reply) {
        if (reply instanceof Reply.Unavailable unavailable) {
            return Verdict.pending(object + ": " + unavailable.why());
        }
        String status = ((Reply.KeptnStatus) reply).evaluation();
        String message = object + ": its preDeploymentEvaluationStatus is " + (status.isEmpty() ? "not set" : status);
        return switch (status) {
            case "Succeeded" -> Verdict.passed(message, "cluster " + cluster);
            case "Failed", "Deprecated" -> Verdict.failed(message, "cluster " + cluster);
            default -> Verdict.pending(message);
        };
    }

    private Verdict together(Object[] latest) {
        List<Verdict> all = Arrays.stream(latest).map(Verdict.class::cast).toList();
        return Stream.of(CheckOutcome.FAILED, CheckOutcome.PENDING)
                .flatMap(outcome -> all.stream().filter(verdict -> verdict.outcome() == outcome))
                .findFirst()
                .orElseGet(() -> all.size() == 1
                        ? all.get(0)
                        : Verdict.passed(
                                "All " + all.size() + " KeptnWorkloadVersions in cluster " + cluster + " have passed",
                                "cluster " + cluster));
    }
}
