package dev.federation.api.facts;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What a pod's spec asks for, container by container.
 *
 * @param containers init containers in their order, then the others
 * @param podRequests the pod-level {@code resources.requests}
 * @param podLimits the pod-level {@code resources.limits}
 */
public record PodResources(List<Container> containers, Resources podRequests, Resources podLimits, Resources overhead) {
    private static final Resources ONE_POD = new Resources(Map.of(Resources.PODS, 1L));

    public PodResources {
        containers = List.copyOf(containers);
    }

    /** A sidecar is an init container with {@code restartPolicy: Always}. */
    public enum Role {
        INIT,
        SIDECAR,
        APP
    }

    public record Container(Role role, Resources requests, Resources limits) {}

    /** The resources that the pod uses on its node. A missing request defaults to the limit. */
    public Resources demand() {

        return podRequests
                .orElse(podHugePageLimits())
                .orElse(containerRequests())
                .orElse(podLimits)
                .plus(overhead)
                .plus(ONE_POD);
    }

    /** The pod's limits as a quota counts them. Overhead is added only where there is a limit. */
    public Resources limits() {
        Resources limits = podLimits.orElse(peak(Container::limits));
        Map<String, Long> added = new HashMap<>(overhead.amounts());
        added.keySet().removeIf(resource -> limits.get(resource) == 0);
        return limits.plus(new Resources(added));
    }

    /** What the containers request at their peak. A missing request defaults to the limit. */
    public Resources containerRequests() {
        return peak(container -> container.requests().orElse(container.limits()));
    }

    /**
     * Huge pages cannot be overcommitted, so the pod-level limit is the pod's request, whatever the containers ask for.
     */
    private Resources podHugePageLimits() {
        if (podLimits.amounts().isEmpty()) {
            return Resources.NONE;
        }
        Map<String, Long> limits = new HashMap<>(podLimits.amounts());
        limits.keySet().removeIf(resource -> !resource.startsWith(Resources.HUGE_PAGES_PREFIX));
        return new Resources(limits);
    }

    /**
     * The most that runs at once: either one init container with the sidecars that start before it, or all sidecars
     * with all app containers.
     */
    private Resources peak(Function<Container, Resources> amount) {
        Resources running = Resources.NONE;
        Resources peak = Resources.NONE;
        for (Container container : containers) {
            if (container.role() == Role.INIT) {
                peak = peak.max(running.plus(amount.apply(container)));
            } else {
                running = running.plus(amount.apply(container));
            }
        }
        return peak.max(running);
    }
}
