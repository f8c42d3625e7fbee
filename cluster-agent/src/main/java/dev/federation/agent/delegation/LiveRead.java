package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Metadata;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers from the API server itself what the watches leave open: is it really gone, and how did its pods end? */
final class LiveRead {
    private LiveRead() {}

    /** Returns whether a controller is missing or differs, and so must be put back. */
    static boolean run(Pass pass, List<Delegation.Item> items) {
        boolean amiss = false;
        for (Delegation.Item item : items) {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            Optional<ObjectNode> live = pass.site()
                    .runnable(kind, pass.namespace(), item.ref().name(), pass.attempt())
                    .filter(object -> Metadata.of(object).digest().equals(item.digest()));
            if (live.isEmpty()) {
                pass.history().vanished.add(item.digest());
                if (!kind.runsOnce()) {
                    pass.history().created.remove(item.digest());
                    amiss = true;
                }
            } else if (kind == RunnableKind.JOB && isFinished(live.get().path("status"))) {
                String uid = Metadata.of(live.get()).uid();
                pass.history()
                        .finalPods
                        .put(
                                item.digest(),
                                pass.pods().stream()
                                        .filter(pod -> pod.finished()
                                                && pod.metadata()
                                                        .controllerUid()
                                                        .equals(uid))
                                        .toList());
            }
        }
        return amiss;
    }

    private static boolean isFinished(JsonNode status) {
        return Cause.ofCondition(status, "Complete", true).isPresent()
                || Cause.ofCondition(status, "Failed", true).isPresent();
    }
}
