package dev.federation.server.recovery;

import dev.federation.api.rest.Strays;
import dev.federation.api.text.Excerpt;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import dev.federation.server.control.Recovery;
import dev.federation.server.loop.Loop;
import dev.federation.server.openapi.Described;
import dev.federation.server.problem.ApiProblem;
import dev.federation.server.web.Query;
import java.util.Map;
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

    private final Loop loop;
    private final Surveys surveys;

    StrayRoutes(Loop loop, Surveys surveys) {
        this.loop = loop;
        this.surveys = surveys;
    }

    @GetMapping
    @Described(
            id = "listStrays",
            summary = "List the federation's objects in a cluster that no workload owns",
            replies = {"404", AWAY})
    Mono<Strays> list(@PathVariable String name, ServerWebExchange exchange) {
        Query.allowOnly(exchange);
        return strays(name)
                .map(found -> new Strays(
                        found.objects().stream().map(StrayRoutes::view).toList(), found.unchecked()));
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Described(
            id = "deleteStrays",
            summary = "Delete the strays that are named, with their pods",
            reads = "uid: The UIDs of the strays, with commas between them",
            replies = {"404", "409: One is no stray, is a claim, or is not for the agent to delete", AWAY})
    Mono<Void> delete(@PathVariable String name, @RequestParam @Nullable String uid, ServerWebExchange exchange) {
        Query.allowOnly(exchange, "uid");
        if (uid == null || uid.isBlank()) {
            throw ApiProblem.unprocessable("uid: name the strays to delete, as GET lists them");
        }
        return strays(name)
                .map(found -> Stream.of(uid.split(",", -1))
                        .distinct()
                        .map(each -> deletable(found, each))
                        .toList())
                .flatMap(named -> surveys.ask(name, new Request.RemoveStrays(named), Reply.StraysRemoved.class))
                .mapNotNull(Reply.StraysRemoved::objection)
                .flatMap(objection ->
                        Mono.error(ApiProblem.conflict(objection + ". Only those named before it were deleted")));
    }

    /** Workloads come and go during the survey, so a stray is what none owned before it, nor after. */
    private Mono<Reply.Surveyed> strays(String cluster) {
        // Reads only: the audit entry of a deletion is to tell how the whole request ended.
        Mono<Recovery.Holdings> holdings =
                loop.ask(plane -> plane.recovery().holdings(cluster)).contextWrite(context -> Context.empty());
        return holdings.flatMap(before -> surveys.ask(cluster, new Request.Survey(Map.of()), Reply.Surveyed.class)
                .zipWhen(
                        survey -> holdings,
                        (survey, after) -> new Reply.Surveyed(
                                survey.objects().stream()
                                        .filter(object -> !before.own(object) && !after.own(object))
                                        .toList(),
                                survey.unchecked())));
    }

    private static MarkedObject deletable(Reply.Surveyed strays, String uid) {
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
