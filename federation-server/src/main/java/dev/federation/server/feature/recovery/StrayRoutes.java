package dev.federation.server.feature.recovery;

import dev.federation.api.rest.Page;
import dev.federation.api.rest.Strays;
import dev.federation.api.text.Excerpt;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.runtime.loop.ControlLoop;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

@RestController
@RequestMapping("/api/v1/clusters/{name}/strays")
final class StrayRoutes {
    private static final String AWAY = "503: Its agent is away, or cannot read the cluster";

    private final ControlLoop loop;
    private final ClusterSurveyor surveyor;

    StrayRoutes(ControlLoop loop, ClusterSurveyor surveyor) {
        this.loop = loop;
        this.surveyor = surveyor;
    }

    @GetMapping
    @ApiOperation(
            id = "listStrays",
            summary = "List the federation's objects in a cluster that no workload owns",
            replies = {"404", AWAY})
    Mono<Strays> list(
            @PathVariable String name,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        Paging paging = Paging.of(limit, next);
        return strays(name).map(found -> {
            List<Strays.Stray> rows = found.objects().stream()
                    .map(StrayRoutes::view)
                    .filter(stray -> cursor(stray).compareTo(paging.after()) > 0)
                    .sorted(Comparator.comparing(StrayRoutes::cursor))
                    .limit(paging.limit() + 1L)
                    .toList();
            Page<Strays.Stray> page = paging.page(rows, StrayRoutes::cursor);
            return new Strays(page.items(), found.unchecked(), page.next());
        });
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @ApiOperation(
            id = "deleteStrays",
            summary = "Delete strays, with their pods",
            reads = "uid: The UIDs of the strays, with commas between them. If absent, all but claims, kept objects"
                    + " and the objects of workloads that are held after a restore",
            replies = {"404", "409: One is no stray, is a claim, or is not for the agent to delete", AWAY})
    Mono<Void> delete(@PathVariable String name, @RequestParam @Nullable String uid, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "uid");
        // An unset shell variable gives a blank uid, which must not mean "delete all".
        if (exchange.getRequest().getQueryParams().containsKey("uid") && (uid == null || uid.isBlank())) {
            throw ApiProblem.unprocessable("uid: name the strays to delete, or leave it out to delete all");
        }
        return strays(name)
                .flatMap(found -> uid == null ? allDeletable(found) : Mono.just(named(found, uid)))
                .flatMap(named ->
                        surveyor.ask(name, new AgentRequest.RemoveStrays(named), AgentReply.StraysRemoved.class))
                .mapNotNull(AgentReply.StraysRemoved::objection)
                .flatMap(objection ->
                        Mono.error(ApiProblem.conflict(objection + ". Only those before it were deleted")));
    }

    /** Workloads come and go during the survey, so an object is a stray only if it had no owner before and after. */
    private Mono<AgentReply.Surveyed> strays(String cluster) {
        Mono<Predicate<MarkedObject>> holdings = read(plane -> owned(plane, cluster));
        return holdings.flatMap(before -> surveyor.ask(
                        cluster, new AgentRequest.Survey(Map.of()), AgentReply.Surveyed.class)
                .zipWhen(
                        survey -> holdings,
                        (survey, after) -> new AgentReply.Surveyed(
                                survey.objects().stream()
                                        .filter(object -> !before.test(object) && !after.test(object))
                                        .toList(),
                                survey.unchecked())));
    }

    /** Calls the loop without the audit context, so that a deletion's audit entry tells how the whole request ended. */
    private <T> Mono<T> read(Function<ControlPlane, T> question) {
        return loop.ask(question).contextWrite(context -> Context.empty());
    }

    /** Runnables come first. If the agent refuses to delete one, it stops before that runnable's companions. */
    private Mono<List<MarkedObject>> allDeletable(AgentReply.Surveyed strays) {
        return read(plane -> plane.recovery().held())
                .map(held -> strays.objects().stream()
                        .filter(object -> !object.isClaim() && !object.kept() && !held.mayOwn(object))
                        .sorted(Comparator.comparing(object -> !object.isRunnable()))
                        .toList());
    }

    private static List<MarkedObject> named(AgentReply.Surveyed strays, String uids) {
        return Stream.of(uids.split(",", -1))
                .distinct()
                .map(uid -> deletable(strays, uid))
                .toList();
    }

    private static MarkedObject deletable(AgentReply.Surveyed strays, String uid) {
        MarkedObject stray = strays.objects().stream()
                .filter(object -> object.uid().equals(uid))
                .findFirst()
                .orElseThrow(() ->
                        ApiProblem.conflict("No stray has the UID " + Excerpt.quoted(uid) + ". Nothing was deleted"));
        if (stray.isClaim()) {
            throw ApiProblem.conflict(
                    stray.ref() + " holds data, so only the cluster's owner deletes it." + " Nothing was deleted");
        }
        return stray;
    }

    private static Predicate<MarkedObject> owned(ControlPlane plane, String cluster) {
        Predicate<MarkedObject> ordered = plane.recovery().holdings(cluster)::own;
        return ordered.or(plane.setAside().owners()::mayOwn);
    }

    private static String cursor(Strays.Stray stray) {
        return String.join(" ", stray.namespace(), stray.kind(), stray.name(), stray.uid());
    }

    private static Strays.Stray view(MarkedObject object) {
        return new Strays.Stray(
                object.namespace(),
                object.ref().apiVersion(),
                object.ref().kind(),
                object.ref().name(),
                object.uid(),
                object.attempt().workload().toString(),
                object.attempt().number());
    }
}
