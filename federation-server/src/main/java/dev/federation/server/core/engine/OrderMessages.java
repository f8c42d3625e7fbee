package dev.federation.server.core.engine;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.lifecycle.CronJobHandover;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** An attempt's order, as the message that its agent gets. */
public final class OrderMessages {
    private OrderMessages() {}

    /**
     * Empty for a hold, and if the order needs its documents and they are gone. {@code documents} gives them patched,
     * and in the order of the objects.
     */
    public static Optional<ServerMessage> of(
            Workload workload, String cluster, Function<Order, Optional<List<ObjectNode>>> documents) {
        Attempt attempt = workload.existingIn(cluster).orElseThrow();
        if (attempt.goal() == Order.Goal.HOLD) {
            return Optional.empty();
        }
        if (!attempt.takesRoom()) {
            return Optional.of(remove(workload, attempt));
        }
        return documents
                .apply(attempt.order())
                .map(found -> delegation(workload, attempt, found))
                .map(delegation -> switch (attempt.goal()) {
                    case RESERVE ->
                        new ServerMessage.Reserve(delegation, attempt.order().startWithin());
                    case RUN ->
                        reliesOnReservation(attempt)
                                ? new ServerMessage.Allow(delegation)
                                : new ServerMessage.Run(delegation);
                    default -> new ServerMessage.Withdraw(delegation);
                });
    }

    /** Whether the attempt won a race, and is not known to have created a Pod or Job in the reserved room yet. */
    private static boolean reliesOnReservation(Attempt attempt) {
        return attempt.placement().candidates() > 0
                && !attempt.wasRevised()
                && attempt.order().runs().stream()
                        .noneMatch(run -> attempt.observed().wasCreated(run.digest()));
    }

    static ServerMessage remove(Workload workload, Attempt attempt) {
        return new ServerMessage.Remove(
                new AttemptId(workload.id(), attempt.number()),
                workload.key().namespace(),
                attempt.goal() == Order.Goal.RESERVE ? List.of() : refs(attempt.objects()),
                cause(workload, attempt));
    }

    private static ServerMessage.Remove.Cause cause(Workload workload, Attempt attempt) {
        if (workload.deleting()) {
            // A copy that was moved away keeps the PVCs that its move left behind.
            return attempt.isAbandoned() ? ServerMessage.Remove.Cause.STOPPED : ServerMessage.Remove.Cause.DELETED;
        }
        // A move without force lets a CronJob's run end first.
        QueueState.Move move = workload.outcome() == null ? workload.queue().move() : null;
        boolean moving = attempt.eviction() != null || (move != null && !move.forced());
        return moving ? ServerMessage.Remove.Cause.MOVED : ServerMessage.Remove.Cause.STOPPED;
    }

    private static Delegation delegation(Workload workload, Attempt attempt, List<ObjectNode> documents) {
        Order order = attempt.order();
        Iterator<ObjectNode> document = documents.iterator();
        List<Delegation.Item> items = new ArrayList<>();
        for (NamedObject object : order.spec().objects()) {
            ObjectNode written = scaled(
                    document.next(),
                    order.fitting().overrides().replicas().get(object.ref().id()));
            if (order.skips(object.ref())) {
                continue;
            }
            if (CronJobHandover.isSuspended(object)) {
                written = written.deepCopy();
                written.withObjectProperty("spec").put("suspend", true);
            }
            if (order.fitting()
                    .overrides()
                    .oneRunAtATime()
                    .contains(object.ref().id())) {
                written = withoutOverlappingRuns(written);
            }
            items.add(new Delegation.Item(
                    object.ref(),
                    object.digest(),
                    shown(attempt, object.ref(), written),
                    order.preferredNodes().getOrDefault(object.ref().id(), List.of()),
                    order.pinnedOf(object.ref().id()).requirements(),
                    tenure(attempt, object)));
        }
        return new Delegation(
                new AttemptId(workload.id(), attempt.number()),
                order.revision(),
                workload.key().namespace(),
                items,
                workload.runs().createdBy(attempt),
                refs(dropped(workload, attempt)),
                order.update().sequence());
    }

    /**
     * The objects that the agent is to remove. A Helm hook that is omitted because it belongs to another event stays,
     * unless it is a Job of an update that was cancelled.
     */
    private static List<NamedObject> dropped(Workload workload, Attempt attempt) {
        Order order = attempt.order();
        if (attempt.goal() == Order.Goal.WITHDRAW) {
            return order.update().dropped();
        }
        List<NamedObject> cancelled =
                workload.isReverting() ? workload.revision().spec().runOnce() : List.of();
        return order.update().dropped().stream()
                .filter(object -> !order.fitting().overrides().omits(object.ref()) || cancelled.contains(object))
                .toList();
    }

    private static ObjectNode withoutOverlappingRuns(ObjectNode cronJob) {

        ObjectNode copy = cronJob.deepCopy();
        copy.withObjectProperty("spec").put("concurrencyPolicy", "Forbid");
        return copy;
    }

    private static ObjectNode scaled(ObjectNode document, @Nullable Integer replicas) {
        if (replicas == null) {
            return document;
        }
        ObjectNode copy = document.deepCopy();
        copy.withObjectProperty("spec").put("replicas", replicas);
        return copy;
    }

    /** A candidate may lose, so it is not sent the Secrets, nor any other companion. */
    private static ObjectNode shown(Attempt attempt, ObjectRef ref, ObjectNode document) {
        boolean needed = attempt.goal() != Order.Goal.RESERVE
                || ref.isNamespace()
                || RunnableKind.of(ref).isPresent();
        return needed ? document : document.objectNode();
    }

    private static Delegation.Tenure tenure(Attempt attempt, NamedObject object) {
        if (attempt.goal() == Order.Goal.RESERVE) {
            return Delegation.Tenure.NEW;
        }
        if (attempt.order().update().changed().contains(object.ref().id())) {
            return attempt.order().update().resized() ? Delegation.Tenure.RESIZED : Delegation.Tenure.REVISED;
        }
        return !attempt.isProvisional() || attempt.observed().applied()
                ? Delegation.Tenure.HELD
                : Delegation.Tenure.NEW;
    }

    private static List<ObjectRef> refs(List<NamedObject> objects) {
        return objects.stream().map(NamedObject::ref).toList();
    }
}
