package dev.federation.agent.reconcile.shared;

import dev.federation.agent.document.InstallOrder;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.util.List;

/** Which objects are put back when someone deletes or edits them, and the events that report it. */
public final class RepairRules {
    /** The reason of the event for a repair. */
    public static final String PUT_BACK = "PutBack";

    /** The reason of the event for a repair that the cluster refused. */
    public static final String PUT_BACK_FAILED = "PutBackFailed";

    /** The event's message for an object that someone overwrote with another revision's document. */
    public static final String REPLACED = "was replaced by another version in the cluster, and is put back";

    private RepairRules() {}

    /** Every object except the Namespace, Pods and Jobs. Empty if all of the bundle's runnables are Pods or Jobs. */
    public static List<Item> repairableItems(Delegation delegation) {
        List<RunnableKind> kinds = delegation.objects().stream()
                .flatMap(item -> RunnableKind.of(item.ref()).stream())
                .toList();
        boolean finishes = !kinds.isEmpty() && kinds.stream().allMatch(RunnableKind::runsOnce);
        return InstallOrder.of(delegation).stream()
                .filter(item -> !finishes)
                .filter(item -> RunnableKind.of(item.ref())
                        .filter(RunnableKind::runsOnce)
                        .isEmpty())
                .toList();
    }
}
