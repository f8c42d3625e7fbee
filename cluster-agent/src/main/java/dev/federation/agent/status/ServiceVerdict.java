package dev.federation.agent.status;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.SeenController;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Judges a controller that never finishes. */
final class ServiceVerdict {
    private ServiceVerdict() {}

    static Verdict of(Evidence evidence, SeenController controller) {
        int replicas =
                evidence.kind().holdsRoom() ? controller.spec().path("replicas").intValue(1) : 0;
        if (!controller.metadata().digest().equals(evidence.item().digest())) {
            // An earlier revision shows. If the update is made, its room must not be given away meanwhile.
            boolean updated = evidence.existence() == Evidence.Existence.CREATED;
            int asked = updated
                    ? Standing.askedPods(evidence.kind(), evidence.item().document())
                    : 0;
            Verdict stale = Verdict.underway(evidence, Math.max(replicas, asked), Start.WAITING, evidence.hindrance());
            return new Verdict(stale.state(), stale.wantedPods(), stale.start(), stale.cause(), null, updated);
        }
        Start start = start(evidence, controller, replicas);
        if (isRolledOut(controller, replicas)) {
            return new Verdict(State.AVAILABLE, replicas, start, null, null, false);
        }
        int expected = Math.max(replicas, controller.count("desiredNumberScheduled"));
        Cause cause = Cause.ofCondition(controller.status(), "ReplicaFailure", true)
                .or(() -> Optional.ofNullable(Verdict.waitingFor(evidence, expected)))
                .or(() -> Cause.ofCondition(controller.status(), "Progressing", false))
                .orElse(null);
        return Verdict.underway(evidence, replicas, start, cause);
    }

    private static Start start(Evidence evidence, SeenController controller, int replicas) {
        if (!evidence.kind().holdsRoom()) {
            return Start.BOUND;
        }
        if (controller.spec().path("paused").booleanValue(false)
                && evidence.pods().isEmpty()) {
            return Start.HELD;
        }
        boolean oneByOne = evidence.kind() == RunnableKind.STATEFUL_SET
                && !controller
                        .spec()
                        .path("podManagementPolicy")
                        .stringValue("")
                        .equals("Parallel");
        return Verdict.start(
                evidence, oneByOne ? Math.min(replicas, controller.count("availableReplicas") + 1) : replicas);
    }

    private static boolean isRolledOut(SeenController controller, int replicas) {
        if (controller.kind() == RunnableKind.CRON_JOB) {
            return true;
        }
        if (controller.status().path("observedGeneration").longValue(0) < controller.generation()) {
            return false;
        }
        JsonNode strategy = controller.spec().path("updateStrategy");
        boolean byHand = strategy.path("type").stringValue("").equals("OnDelete");
        int desired = controller.count("desiredNumberScheduled");
        int updated = controller.count("updatedReplicas");
        boolean available = controller.count("availableReplicas") >= replicas;
        return switch (controller.kind()) {
            case DEPLOYMENT -> available && updated >= replicas && controller.count("replicas") <= updated;
            case STATEFUL_SET ->
                available
                        && (byHand
                                || updated
                                        >= replicas
                                                - strategy.at("/rollingUpdate/partition")
                                                        .intValue(0));
            case DAEMON_SET ->
                controller.count("numberAvailable") >= desired
                        && (byHand || controller.count("updatedNumberScheduled") >= desired);
            default -> available;
        };
    }
}
