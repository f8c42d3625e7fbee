package dev.federation.api.model.projection;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.text.Quantities;

/** Rejects the combinations of requests and limits that an API server would reject. */
final class ResourceValidation {
    private ResourceValidation() {}

    /** Extended resources and huge pages need equal requests and limits, and huge pages come in whole pages. */
    static void checkIndivisible(Field resources, Resources requests, Resources limits) {
        resources.get("requests").entries().forEach((resource, request) -> {
            boolean exact = ResourceFields.isExtended(resource) || resource.startsWith(Resources.HUGE_PAGES_PREFIX);
            if (exact && limits.amounts().getOrDefault(resource, -1L) != requests.get(resource)) {
                throw request.invalid("needs a limit of the same amount, since it cannot be overcommitted");
            }
        });
        resources.get("limits").entries().forEach((resource, limit) -> {
            if (resource.startsWith(Resources.HUGE_PAGES_PREFIX)) {
                String size = resource.substring(Resources.HUGE_PAGES_PREFIX.length());
                long pageBytes = pageBytes(size);
                if (pageBytes == 0 || limits.get(resource) % pageBytes != 0) {
                    throw limit.invalid("must be a whole number of pages of the size in its name");
                }
            }
        });
    }

    /** Pod-level requests and limits must cover those of the containers. */
    static void checkPodLevel(Field podLevel, PodResources pod) {
        Resources requested = pod.containerRequests();
        covers(podLevel.get("requests"), pod.podRequests(), requested, "the containers request");
        covers(podLevel.get("limits"), pod.podLimits(), requested, "the containers request");
        pod.containers().stream()
                .filter(container -> container.role() == PodResources.Role.APP)
                .forEach(container ->
                        covers(podLevel.get("limits"), pod.podLimits(), container.limits(), "a container's limit is"));
    }

    private static void covers(Field written, Resources whole, Resources parts, String what) {
        written.entries().forEach((resource, amount) -> {
            if (parts.get(resource) > whole.get(resource)) {
                throw amount.invalid("is too little: " + what + " " + Quantities.format(resource, parts.get(resource)));
            }
        });
    }

    /** Zero if the text is not a quantity. */
    private static long pageBytes(String size) {
        try {
            return Quantities.parse(Resources.MEMORY, size);
        } catch (IllegalArgumentException noSize) {
            return 0;
        }
    }
}
