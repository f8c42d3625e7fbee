package dev.federation.server.feature.checks.kind.keptn;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Passes once every runnable's KeptnWorkloadVersion has passed with that runnable's images, and fails as soon as one
 * fails. The images are compared because the submitter controls the labels that the name is made from.
 */
record KeptnCheck(AgentRequestChannel agents, String cluster, String namespace) implements Check {
    /** A pending result must last this long, so that a member whose status flaps causes no commits. */
    private static final Duration SETTLED = Duration.ofMillis(200);

    @Override
    public Flux<CheckResult> run(CheckInput input) {
        Map<String, Set<String>> imagesByName = new LinkedHashMap<>();
        try {
            input.all()
                    .forEach(runnable -> imagesByName
                            .computeIfAbsent(KeptnVersionName.of(runnable), unused -> new LinkedHashSet<>())
                            .addAll(CheckInput.imagesOf(runnable).toList()));
        } catch (KeptnVersionName.Underivable e) {
            return Flux.just(CheckResult.failed(String.valueOf(e.getMessage()), "the server"));
        }
        if (imagesByName.isEmpty()) {
            return Flux.just(
                    CheckResult.failed("The workload has no pods, so it has no KeptnWorkloadVersion", "the server"));
        }
        List<Flux<CheckResult>> each = imagesByName.entrySet().stream()
                .map(version -> follow(version.getKey(), version.getValue()))
                .toList();
        return Flux.combineLatest(each, this::combine)
                .takeUntil(CheckResult::isFinal)
                .switchMap(result ->
                        result.isFinal() ? Mono.just(result) : Mono.just(result).delayElement(SETTLED))
                .distinctUntilChanged();
    }

    private Flux<CheckResult> follow(String name, Set<String> images) {
        String object = "KeptnWorkloadVersion " + namespace + "/" + name + " in cluster " + cluster;
        return agents.ask(cluster, new AgentRequest.WatchKeptn(namespace, name))
                .map(reply -> interpret(object, reply, images))
                .startWith(CheckResult.pending(object + ": its agent has yet to answer"))
                .takeUntil(CheckResult::isFinal)
                .onBackpressureLatest();
    }

    private CheckResult interpret(String object, AgentReply reply, Set<String> images) {
        if (reply instanceof AgentReply.Unavailable unavailable) {
            return CheckResult.pending(object + ": " + unavailable.why());
        }
        AgentReply.KeptnStatus version = (AgentReply.KeptnStatus) reply;
        String status = version.evaluation();
        String message = object + ": its preDeploymentEvaluationStatus is " + (status.isEmpty() ? "not set" : status);
        return switch (status) {
            case "Succeeded" -> compare(message, version.owner(), images);
            case "Failed", "Deprecated", "Warning" -> CheckResult.failed(message, "cluster " + cluster);
            default -> CheckResult.pending(message);
        };
    }

    private CheckResult compare(String succeeded, AgentReply.KeptnStatus.@Nullable Owner owner, Set<String> images) {
        if (owner == null) {
            return CheckResult.pending(
                    succeeded + ", but that cluster's agent is too old to say for which images; upgrade the agent");
        }
        String by = "cluster " + cluster;
        List<String> others =
                images.stream().filter(image -> !owner.images().contains(image)).toList();
        if (!others.isEmpty()) {
            return CheckResult.failed(
                    succeeded + ", but not for image " + RejectionSummary.some(others) + ": " + owner.object() + " has "
                            + RejectionSummary.some(owner.images()),
                    by);
        }
        return owner.newer()
                ? CheckResult.failed(
                        succeeded + ", but " + owner.object() + " has changed since Keptn evaluated that version; "
                                + "give the change a version of its own",
                        by)
                : CheckResult.passed(succeeded, by);
    }

    private CheckResult combine(Object[] latest) {
        List<CheckResult> all =
                Arrays.stream(latest).map(CheckResult.class::cast).toList();
        return Stream.of(CheckOutcome.FAILED, CheckOutcome.PENDING)
                .flatMap(outcome -> all.stream().filter(result -> result.outcome() == outcome))
                .findFirst()
                .orElseGet(() -> all.size() == 1
                        ? all.get(0)
                        : CheckResult.passed(
                                "All " + all.size() + " KeptnWorkloadVersions in cluster " + cluster + " have passed",
                                "cluster " + cluster));
    }
}
