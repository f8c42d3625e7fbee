package dev.federation.lab.simulation;

import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.api.facts.OwnerPolicy;
import dev.federation.api.facts.PodSecurityLevel;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What the owner of one member allows the federation. Most leave the agent at its defaults. */
record Owner(boolean deniesTheSecondNamespace, boolean allowsPrivilegedPods) {
    private static final OwnerPolicy PRIVILEGED =
            new OwnerPolicy(PodSecurityLevel.PRIVILEGED, false, false, List.of(), List.of());

    static Owner any(Random random) {
        return new Owner(random.nextInt(6) == 0, random.nextInt(4) == 0);
    }

    boolean allows(String namespace) {
        return !namespace.equals(Users.DENIED) && !(deniesTheSecondNamespace && namespace.equals(Users.SECOND));
    }

    /** Knows only the two ways past the level {@code baseline} that {@link Bundles} takes, in a pod or its template. */
    boolean allows(JsonNode object) {
        return allowsPrivilegedPods
                || Stream.of("privileged", "hostPID")
                        .flatMap(field -> object.findValues(field).stream())
                        .noneMatch(JsonNode::asBoolean);
    }

    /** The settings of the member's agent. */
    AgentLimits limits(Sabotage sabotage) {
        AgentLimits usual = AgentLimits.DEFAULT;
        List<String> denied = Stream.concat(
                        usual.deniedNamespaces().stream(),
                        deniesTheSecondNamespace ? Stream.of(Users.SECOND) : Stream.empty())
                .toList();
        return new AgentLimits(
                usual.allowedNamespaces(),
                sabotage == Sabotage.FORGET_DENIED_NAMESPACES ? List.of() : denied,
                usual.allowedKinds(),
                allowsPrivilegedPods || sabotage == Sabotage.FORGET_POD_SECURITY ? PRIVILEGED : usual.policy(),
                usual.standIns());
    }
}
