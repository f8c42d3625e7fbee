package dev.federation.server.check.keptn;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import dev.federation.server.check.Check;
import dev.federation.server.check.Subject;
import dev.federation.server.delegation.SideChannel;
import dev.federation.server.lifecycle.Verdict;
import dev.federation.server.scheduling.Summary;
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
 * Passes once the KeptnWorkloadVersion of every runnable has passed with that runnable's images, and fails with the
 * first that fails. The name alone proves nothing, since the submitter writes what it is made of.
 */
record KeptnCheck(SideChannel agents, String cluster, String namespace) implements Check {
    /** A pending verdict must stand this long, so that a member which keeps changing its word costs no commits. */
    private static final Duration SETTLED = Duration.ofMillis(200);

    @Override
    public Flux<Verdict> ask(Subject subject) {
        Map<String, Set<String>> imagesByName = new LinkedHashMap<>();
        try {
            subject.all()
                    .forEach(runnable -> imagesByName
                            .computeIfAbsent(KeptnName.of(runnable), unused -> new LinkedHashSet<>())
                            .addAll(Subject.imagesOf(runnable).toList()));
        } catch (KeptnName.Underivable e) {
            return Flux.just(Verdict.failed(String.valueOf(e.getMessage()), "the server"));
        }
        if (imagesByName.isEmpty()) {
            return Flux.just(
                    Verdict.failed("The workload has no pods, so it has no KeptnWorkloadVersion", "the server"));
        }
        List<Flux<Verdict>> each = imagesByName.entrySet().stream()
                .map(version -> follow(version.getKey(), version.getValue()))
                .toList();
        return Flux.combineLatest(each, this::together)
                .takeUntil(Verdict::isFinal)
                .switchMap(verdict -> verdict.isFinal()
                        ? Mono.just(verdict)
                        : Mono.just(verdict).delayElement(SETTLED))
                .distinctUntilChanged();
    }

    private Flux<Verdict> follow(String name, Set<String> images) {
        String object = "KeptnWorkloadVersion " + namespace + "/" + name + " in cluster " + cluster;
        return agents.ask(cluster, new Request.WatchKeptn(namespace, name))
                .map(reply -> judge(object, reply, images))
                .startWith(Verdict.pending(object + ": its agent has yet to answer"))
                .takeUntil(Verdict::isFinal)
                .onBackpressureLatest();
    }

    private Verdict judge(String object, Reply reply, Set<String> images) {
        if (reply instanceof Reply.Unavailable unavailable) {
            return Verdict.pending(object + ": " + unavailable.why());
        }
        Reply.KeptnStatus version = (Reply.KeptnStatus) reply;
        String status = version.evaluation();
        String message = object + ": its preDeploymentEvaluationStatus is " + (status.isEmpty() ? "not set" : status);
        return switch (status) {
            case "Succeeded" -> compare(message, version.owner(), images);
            case "Failed", "Deprecated", "Warning" -> Verdict.failed(message, "cluster " + cluster);
            default -> Verdict.pending(message);
        };
    }

    private Verdict compare(String succeeded, Reply.KeptnStatus.@Nullable Owner owner, Set<String> images) {
        if (owner == null) {
            return Verdict.pending(
                    succeeded + ", but that cluster's agent is too old to say for which images; upgrade the agent");
        }
        String by = "cluster " + cluster;
        List<String> others =
                images.stream().filter(image -> !owner.images().contains(image)).toList();
        if (!others.isEmpty()) {
            return Verdict.failed(
                    succeeded + ", but not for image " + Summary.some(others) + ": " + owner.object() + " has "
                            + Summary.some(owner.images()),
                    by);
        }
        return owner.newer()
                ? Verdict.failed(
                        succeeded + ", but " + owner.object() + " has changed since Keptn evaluated that version; "
                                + "give the change a version of its own",
                        by)
                : Verdict.passed(succeeded, by);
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
