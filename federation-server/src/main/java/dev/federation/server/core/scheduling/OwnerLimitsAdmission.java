package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.policy.OwnerLimits;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Optional;

/**
 * Predicts what the agent or Pod Security admission would refuse. Like the agent, it checks all the objects of a
 * revision.
 */
final class OwnerLimitsAdmission {
    private OwnerLimitsAdmission() {}

    static Optional<Fit> refusal(PlacementRequest request, ClusterObjects cluster) {
        OwnerLimits limits = new OwnerLimits(
                cluster.member().orElse(null),
                cluster.namespace(request.namespace()).orElse(null));
        for (NamedObject object : request.objects()) {
            Optional<OwnerLimits.Objection> objection =
                    Optional.ofNullable(object.privileges()).flatMap(asked -> limits.objection(object.ref(), asked));
            if (objection.isPresent()) {
                PodSet pods = request.podSets().stream()
                        .filter(any -> any.ref().equals(object.ref()))
                        .findFirst()
                        .orElse(null);
                // For pods, Rejection adds the runnable's name if the bundle has several.
                String subject = pods == null ? object.ref() + ": " : "";
                return Optional.of(new Fit.Refused(
                        pods,
                        new Reason(
                                objection.get().rule(),
                                subject + objection.get().message(),
                                0)));
            }
        }
        return Optional.empty();
    }
}
