package dev.federation.server.lifecycle;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.scheduling.fleet.NamedObject;
import dev.federation.server.scheduling.fleet.Request;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a revision takes over from a run whose objects have been removed, so that the removal changes nothing for it.
 *
 * @param finished its Pods and Jobs that have run already, and are sent to no cluster again
 * @param claimsIn the cluster that has its claims
 */
public record Inheritance(
        List<RunnableStatus> finished, @Nullable String claimsIn) {
    static final Inheritance NOTHING = new Inheritance(List.of(), null);

    static Inheritance of(Workload previous, Content content) {
        Inheritance earlier = previous.revision().inherited();
        List<RunnableStatus> finished = earlier.finished();
        String claimsIn = previous.permit().granted()
                        || !content.sharesClaimWith(previous.revision().content())
                ? null
                : earlier.claimsIn();
        Attempt attempt = previous.attempt();
        if (attempt != null && !attempt.stands() && previous.outcome() != null) {
            finished = attempt.sighting().runnables().stream()
                    .filter(Sighting::isFinal)
                    .toList();
            claimsIn = attempt.isOver() && content.sharesClaimWith(attempt.content()) ? attempt.cluster() : null;
        }
        return new Inheritance(
                finished.stream()
                        .filter(status -> content.objects().contains(new NamedObject(status.ref(), status.digest())))
                        .toList(),
                claimsIn);
    }

    public boolean hasRun(ObjectRef runnable) {
        return finished.stream().anyMatch(status -> status.ref().equals(runnable));
    }

    Optional<Request.Tie> tie() {
        return Optional.ofNullable(claimsIn)
                .map(cluster -> new Request.Tie(
                        cluster,
                        "Its claims are in " + cluster + "; to start afresh elsewhere, delete the workload",
                        true));
    }
}
