package dev.federation.server.feature.recovery;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.cache.SetAsideWorkloads;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import dev.federation.server.runtime.loop.ControlLoop;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Asks agents which of the federation's objects their clusters hold. While any workload is held after a restore, it
 * keeps asking all agents. An agent that has heard no commit number is asked before it gets its first order.
 */
@Component
final class ClusterSurveyor {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterSurveyor.class);
    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(45);
    private static final Duration AGAIN_AFTER = Duration.ofSeconds(10);
    private static final Duration VET_AGAIN_AFTER = Duration.ofSeconds(2);

    private final ControlLoop loop;
    private final AgentRequestChannel channel;
    private final DatabaseOriginStore origin;
    private final StrayWorkloadStore strays;
    /** The clusters that are being asked, or have just been. */
    private final Set<String> busy = ConcurrentHashMap.newKeySet();

    ClusterSurveyor(
            ControlLoop loop, AgentRequestChannel channel, DatabaseOriginStore origin, StrayWorkloadStore strays) {
        this.loop = loop;
        this.channel = channel;
        this.origin = origin;
        this.strays = strays;
    }

    /** The agent's first reply, or a 503 that says why there is none. */
    <T extends AgentReply> Mono<T> ask(String cluster, AgentRequest request, Class<T> expected) {
        return channel.ask(cluster, request)
                .next()
                .timeout(
                        ANSWER_WITHIN,
                        Mono.just(new AgentReply.Unavailable(
                                "its agent did not answer within " + Durations.format(ANSWER_WITHIN))))
                .publishOn(Schedulers.parallel())
                .map(reply -> {
                    if (!expected.isInstance(reply)) {
                        throw ApiProblem.unavailable("Cluster " + cluster + " cannot be asked: "
                                + (reply instanceof AgentReply.Unavailable away
                                        ? away.why()
                                        : "its answer is senseless"));
                    }
                    return expected.cast(reply);
                });
    }

    @Scheduled(fixedDelay = 100, timeUnit = TimeUnit.MILLISECONDS)
    void askTheUnchecked() {
        if (origin.anyUnchecked()) {
            askEach(plane -> plane.recovery().uncheckedClusters(), this::checkForRestore);
        }
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void askAboutHeldWorkloads() {
        if (origin.anyHeld()) {
            askEach(
                    plane -> {
                        origin.refreshAnyHeld(plane);
                        return plane.recovery().readyClusters();
                    },
                    this::compare);
        }
    }

    private void askEach(Function<ControlPlane, List<String>> due, Function<String, Mono<Void>> survey) {
        loop.ask(due)
                .flatMapIterable(clusters -> clusters)
                .filter(busy::add)
                .flatMap(cluster -> survey.apply(cluster).doFinally(signal -> busy.remove(cluster)), Integer.MAX_VALUE)
                .subscribe(null, e -> LOG.debug("No survey for now: {}", e.toString()));
    }

    private Mono<Void> checkForRestore(String cluster) {
        return loop.ask(plane -> plane.recovery().surveyToCheck(cluster))
                .flatMap(request -> ask(cluster, request, AgentReply.Surveyed.class))
                .flatMap(reply -> loop.tell(plane -> {
                    List<MarkedObject> objects = withoutSetAside(plane, reply);
                    plane.recovery().checkForRestore(cluster, objects, strays::attemptsOnRecord);
                    strays.found(plane.recovery().holdings(cluster), objects);
                }))
                .onErrorResume(e -> {
                    LOG.warn("Cluster {} cannot be surveyed before its first orders: {}", cluster, e.getMessage());
                    return Mono.delay(VET_AGAIN_AFTER).then();
                });
    }

    /** What a workload that is set aside may own is neither a stray nor a sign of a restore. */
    private static List<MarkedObject> withoutSetAside(ControlPlane plane, AgentReply.Surveyed survey) {
        SetAsideWorkloads.Owners owners = plane.setAside().owners();
        return survey.objects().stream()
                .filter(object -> !owners.mayOwn(object))
                .toList();
    }

    private Mono<Void> compare(String cluster) {
        return loop.ask(plane -> plane.recovery().survey())
                .flatMap(request -> ask(cluster, request, AgentReply.Surveyed.class))
                .flatMap(reply -> loop.tell(plane -> {
                    plane.recovery().surveyed(cluster, reply.objects());
                    strays.found(plane.recovery().holdings(cluster), withoutSetAside(plane, reply));
                }))
                .doOnError(e -> LOG.warn("Cannot compare the restored database with a member: {}", e.getMessage()))
                .onErrorComplete()
                .then(Mono.delay(AGAIN_AFTER))
                .then();
    }
}
