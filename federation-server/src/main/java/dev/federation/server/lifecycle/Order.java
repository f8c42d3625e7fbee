package dev.federation.server.lifecycle;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.scheduling.fleet.NamedObject;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the server wants of an attempt's cluster.
 *
 * @param revisedAt when a new revision last came, in seconds since 1970; zero if none has
 * @param dropped objects of earlier revisions that may still be there
 * @param updated the ids of the objects that a new revision changes, until it is applied
 * @param pinned by runnable id, the node labels that service affinity requires
 * @param preferredNodes by runnable id, for those that are steered
 */
public record Order(
        Goal goal,
        Revision revision,
        long revisedAt,
        List<NamedObject> dropped,
        Set<String> updated,
        Map<String, LabelSelector> pinned,
        Map<String, List<String>> preferredNodes) {
    public enum Goal {
        /** Room is kept in the ledger until the permit comes. The cluster is told nothing. */
        HOLD,
        /** A candidate: room is kept by stand-ins, and nothing else is made. */
        RESERVE,
        /** A candidate that lost, whose stand-ins are to go. */
        RELEASE,
        RUN,
        WITHDRAW,
        REMOVE,
        /** The attempt is over, and is kept only to say where the workload last was. */
        NONE
    }

    static Order first(Goal goal, Revision revision, Map<String, LabelSelector> pinned) {
        return new Order(goal, revision, 0, List.of(), Set.of(), pinned, Map.of());
    }

    /** Everything of the attempt's that may be in the cluster, or whose name is kept for it there. */
    public List<NamedObject> objects() {
        return goal == Goal.NONE || goal == Goal.RELEASE
                ? List.of()
                : Stream.concat(revision.content().objects().stream(), dropped.stream())
                        .toList();
    }

    public LabelSelector pinnedOf(String runnable) {
        return pinned.getOrDefault(runnable, LabelSelector.EVERYTHING);
    }

    Order to(Goal next) {
        return new Order(next, revision, revisedAt, dropped, updated, pinned, preferredNodes);
    }

    /** A runnable that does not change keeps its pins. */
    Order revisedTo(Revision next, Map<String, LabelSelector> newPins, Instant now) {
        Content content = next.content();
        List<NamedObject> gone = objects().stream()
                .filter(object -> content.find(object.ref()).isEmpty())
                .toList();
        Set<String> changed = content.objects().stream()
                .filter(object -> updated.contains(object.ref().id())
                        || !revision.content().objects().contains(object))
                .map(object -> object.ref().id())
                .collect(Collectors.toUnmodifiableSet());
        Map<String, LabelSelector> pins = new HashMap<>(newPins);
        revision.content().objects().stream()
                .filter(content.objects()::contains)
                .map(object -> object.ref().id())
                .filter(pinned::containsKey)
                .forEach(id -> pins.put(id, pinnedOf(id)));
        return new Order(goal, next, now.getEpochSecond(), gone, changed, pins, Map.of());
    }

    Order steered(Map<String, List<String>> nodes) {
        return new Order(goal, revision, revisedAt, dropped, updated, pinned, nodes);
    }

    Order applied() {
        return new Order(goal, revision, revisedAt, List.of(), Set.of(), pinned, preferredNodes);
    }
}
