package dev.federation.api.model.projection;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodResources.Container;
import dev.federation.api.facts.PodResources.Role;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.text.Names;
import dev.federation.api.text.Quantities;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads and checks the requests and limits in a pod's spec. */
public final class ResourceFields {
    private static final Set<String> STANDARD = Set.of(Resources.CPU, Resources.MEMORY, "ephemeral-storage");

    private ResourceFields() {}

    static PodResources read(Field spec) {
        List<Container> containers = new ArrayList<>();
        for (Field container : spec.get("initContainers").items()) {
            containers.add(container(initRole(container.get("restartPolicy")), container));
        }
        List<Field> apps = spec.get("containers").items();
        if (apps.isEmpty()) {
            throw spec.get("containers").invalid("needs at least one container");
        }
        apps.forEach(container -> containers.add(container(Role.APP, container)));
        Field podLevel = spec.get("resources");
        checkPodLevelNames(podLevel.get("requests"));
        checkPodLevelNames(podLevel.get("limits"));
        Resources limits = amounts(podLevel.get("limits"));
        PodResources pod =
                new PodResources(containers, requests(podLevel, limits), limits, amounts(spec.get("overhead")));
        ResourceValidation.checkPodLevel(podLevel, pod);
        return pod;
    }

    /** Reads a capacity, as of a node or a quota. The resource is one that a pod can request, or {@code pods}. */
    public static long room(String resource, Field quantity) {
        return resource.equals(Resources.PODS) ? quantity(resource, quantity) : amount(resource, quantity);
    }

    /** Whether this is an extended resource, such as {@code nvidia.com/gpu}, which is counted in whole units. */
    static boolean isExtended(String resource) {
        return resource.contains("/") && !resource.contains("kubernetes.io/");
    }

    private static Role initRole(Field restartPolicy) {
        return switch (restartPolicy.text("Never")) {
            case "Always" -> Role.SIDECAR;
            case "Never", "OnFailure" -> Role.INIT;
            default -> throw restartPolicy.invalid("must be Always, OnFailure or Never");
        };
    }

    private static Container container(Role role, Field container) {
        if (!container.present()) {
            throw container.invalid("must be an object, not null");
        }
        Field resources = container.get("resources");
        Resources limits = amounts(resources.get("limits"));
        return new Container(role, requests(resources, limits), limits);
    }

    private static Resources requests(Field resources, Resources limits) {
        Field written = resources.get("requests");
        Resources requests = amounts(written);
        written.entries().forEach((resource, request) -> {
            if (requests.get(resource) > limits.amounts().getOrDefault(resource, Long.MAX_VALUE)) {
                throw request.invalid(Quantities.format(resource, requests.get(resource))
                        + " is more than the limit of " + Quantities.format(resource, limits.get(resource)));
            }
        });
        ResourceValidation.checkIndivisible(resources, requests, limits);
        return requests;
    }

    private static void checkPodLevelNames(Field quantities) {
        quantities.entries().forEach((resource, quantity) -> {
            if (!resource.equals(Resources.CPU)
                    && !resource.equals(Resources.MEMORY)
                    && !resource.startsWith(Resources.HUGE_PAGES_PREFIX)) {
                throw quantity.invalid("only cpu, memory and hugepages can be set for a whole pod");
            }
        });
    }

    private static Resources amounts(Field quantities) {
        Map<String, Long> amounts = new HashMap<>();
        quantities.entries().forEach((resource, quantity) -> amounts.put(resource, amount(resource, quantity)));
        return new Resources(amounts);
    }

    private static long amount(String resource, Field quantity) {
        boolean prefixed = resource.contains("/");
        boolean standard = STANDARD.contains(resource) || resource.startsWith(Resources.HUGE_PAGES_PREFIX);
        if (!(standard || prefixed) || Names.labelKeyProblem(resource).isPresent()) {
            throw quantity.invalid("is no resource; use cpu, memory, ephemeral-storage, hugepages-SIZE "
                    + "or a full name like nvidia.com/gpu");
        }
        return quantity(resource, quantity);
    }

    static long quantity(String resource, Field quantity) {
        // An API server stores null as an explicit zero.
        String text = quantity.node().isNumber() ? quantity.node().asString() : quantity.text("0");
        try {
            if ((isExtended(resource) || resource.equals(Resources.PODS)) && !Quantities.isWhole(text)) {
                throw quantity.invalid("must be a whole number");
            }
            return Quantities.parse(resource, text);
        } catch (IllegalArgumentException refused) {
            throw quantity.invalid(String.valueOf(refused.getMessage()));
        }
    }
}
