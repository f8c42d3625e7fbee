package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A namespace's LimitRanges fill in what a container leaves out, and set bounds for containers and pods. */
final class LimitRange implements AdmissionRule {
    @Override
    public PodTemplate mutate(PodTemplate pod, ClusterObjects cluster) {
        PodTemplate defaulted = pod;
        for (LimitRangeFact range : cluster.limitRanges(pod.namespace())) {
            PodResources resources = defaulted.resources();
            List<PodResources.Container> containers = resources.containers().stream()
                    .map(container -> new PodResources.Container(
                            container.role(),
                            container.requests().orElse(range.defaultRequests()),
                            container.limits().orElse(range.defaultLimits())))
                    .toList();
            defaulted = defaulted.with(
                    new PodResources(containers, resources.podRequests(), resources.podLimits(), resources.overhead()));
        }
        return defaulted;
    }

    @Override
    public Optional<String> objection(PodTemplate pod, ClusterObjects cluster) {
        PodResources resources = pod.resources();
        return cluster.limitRanges(pod.namespace()).stream()
                .flatMap(range -> Stream.concat(contradictions(resources), breaches(range, resources))
                        .map(problem -> "LimitRange " + range.key().name() + ": " + problem))
                .findFirst();
    }

    /** Defaults can make a pod invalid that was valid as written. */
    private static Stream<String> contradictions(PodResources pod) {
        Stream<String> ofContainers = pod.containers().stream()
                .flatMap(container -> Stream.concat(
                        above(
                                container.requests(),
                                container.limits(),
                                "a container requests %s, more than its default limit of %s"),
                        container.role() == PodResources.Role.APP
                                ? above(
                                        container.limits(),
                                        pod.podLimits(),
                                        "a container's limit of %s is more than the pod's of %s")
                                : Stream.of()));
        return Stream.concat(
                ofContainers,
                above(
                        pod.containerRequests(),
                        pod.podRequests(),
                        "with its defaults the containers request %s, more than the pod's %s"));
    }

    private static Stream<String> breaches(LimitRangeFact range, PodResources pod) {
        PodResources bare = new PodResources(pod.containers(), pod.podRequests(), pod.podLimits(), Resources.NONE);
        return Stream.concat(
                range.containerBounds().stream()
                        .flatMap(bounds -> pod.containers().stream()
                                .flatMap(container ->
                                        breaches(bounds, container.requests(), container.limits(), "container"))),
                range.podBounds().stream().flatMap(bounds -> breaches(bounds, bare.demand(), bare.limits(), "pod")));
    }

    private static Stream<String> breaches(
            LimitRangeFact.Bounds bounds, Resources requests, Resources limits, String what) {
        return Stream.of(
                        above(bounds.min(), requests, "the minimum for a " + what + " is %s, and it requests %s"),
                        above(bounds.min(), limits, "the minimum for a " + what + " is %s, and its limit is %s"),
                        above(requests.max(limits), bounds.max(), "a " + what + " asks for %s, and the maximum is %s"),
                        unset(bounds.min(), requests).map(resource -> "a " + what + " must request " + resource),
                        unset(bounds.max(), limits).map(resource -> "a " + what + " must have a limit of " + resource),
                        names(bounds.maxRatioMillis())
                                .filter(resource -> !withinRatio(
                                        bounds.maxRatioMillis().get(resource),
                                        requests.get(resource),
                                        limits.get(resource)))
                                .map(resource -> "a " + what + " must have a request and a limit of " + resource
                                        + " that differ by a factor of at most "
                                        + bounds.maxRatioMillis().get(resource) / 1000.0))
                .flatMap(Function.identity());
    }

    private static boolean withinRatio(long maxMillis, long request, long limit) {
        return request > 0 && limit > 0 && (double) limit / request * 1000 <= maxMillis;
    }

    /** One message for each resource that is in both, and whose amount exceeds its bound. */
    private static Stream<String> above(Resources amounts, Resources bounds, String text) {
        return names(amounts)
                .filter(resource ->
                        bounds.amounts().containsKey(resource) && amounts.get(resource) > bounds.get(resource))
                .map(resource -> text.formatted(
                        Quantities.format(resource, amounts.get(resource)) + " " + resource,
                        Quantities.format(resource, bounds.get(resource))));
    }

    private static Stream<String> unset(Resources bounded, Resources given) {
        return names(bounded).filter(resource -> !given.amounts().containsKey(resource));
    }

    private static Stream<String> names(Resources resources) {
        return resources.amounts().keySet().stream().sorted();
    }
}
