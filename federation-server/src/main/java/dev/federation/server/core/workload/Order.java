package dev.federation.server.core.workload;

import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the server wants of an attempt's cluster.
 *
 * @param revision with its content cut to that cluster
 * @param revisedAt when a new revision or share last came, in seconds since 1970; zero if none has
 * @param resized whether that was a new share of the same revision
 * @param dropped objects of earlier revisions that may still be there
 * @param updated the ids of the objects that it changes, until it is applied
 * @param preferredNodes by runnable id, for those that are steered
 */
public record Order(
        Goal goal,
        Revision revision,
        Fitting fitting,
        long revisedAt,
        boolean resized,
        List<NamedObject> dropped,
        Set<String> updated,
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

    static Order first(Goal goal, Revision written, Fitting fitting) {
        return new Order(goal, written.cutTo(fitting.cut()), fitting, 0, false, List.of(), Set.of(), Map.of());
    }

    /** Everything of the attempt's that may be in the cluster, or whose name is kept for it there. */
    public List<NamedObject> objects() {
        return goal == Goal.NONE || goal == Goal.RELEASE
                ? List.of()
                : Stream.concat(revision.content().objects().stream(), dropped.stream())
                        .toList();
    }

    public LabelSelector pinnedOf(String runnable) {
        return fitting.pinned().getOrDefault(runnable, LabelSelector.EVERYTHING);
    }

    /** How long its pods may stay unbound. */
    public Duration startWithin() {
        return revision.content().placement().startWithin().plus(fitting.scaleUp());
    }

    /** Whether the cluster that had the other must be told this one. */
    public boolean differsFrom(Order other) {
        return goal != other.goal
                || revision.number() != other.revision.number()
                || !fitting.cut().equals(other.fitting.cut())
                || !revision.content().objects().equals(other.revision.content().objects());
    }

    Order to(Goal next) {
        return new Order(next, revision, fitting, revisedAt, resized, dropped, updated, preferredNodes);
    }

    /** A runnable that does not change keeps its pins. */
    Order revisedTo(Revision written, Fitting refitted, Instant now) {
        Revision next = written.cutTo(refitted.cut());
        WorkloadSpec content = next.content();
        List<NamedObject> gone = objects().stream()
                .filter(object -> content.find(object.ref())
                        // A Job that has run is not sent again, so another run of that name must be removed.
                        .filter(kept -> kept.equals(object) || !next.inherited().hasRun(kept.ref()))
                        .isEmpty())
                .distinct()
                .toList();
        Set<String> changed = content.objects().stream()
                .filter(object -> updated.contains(object.ref().id())
                        || !revision.content().objects().contains(object))
                .map(object -> object.ref().id())
                .collect(Collectors.toUnmodifiableSet());
        Map<String, LabelSelector> pins = new HashMap<>(refitted.pinned());
        revision.content().objects().stream()
                .filter(content.objects()::contains)
                .map(object -> object.ref().id())
                .filter(fitting.pinned()::containsKey)
                .forEach(id -> pins.put(id, pinnedOf(id)));
        boolean same = next.number() == revision.number();
        return new Order(goal, next, refitted.pinnedTo(pins), now.getEpochSecond(), same, gone, changed, Map.of());
    }

    /** The same revision, with some of its objects under other digests. */
    Order with(List<NamedObject> objects) {
        Set<String> changed = new HashSet<>(updated);
        objects.stream()
                .filter(object -> !revision.content().objects().contains(object))
                .forEach(object -> changed.add(object.ref().id()));
        return new Order(
                goal,
                revision.with(revision.content().with(objects)),
                fitting,
                revisedAt,
                true,
                dropped,
                Set.copyOf(changed),
                preferredNodes);
    }

    Order withOneRunAtATime(Set<String> cronJobs) {
        ClusterOverrides cut = fitting.cut().withOneRunAtATime(cronJobs);
        return new Order(goal, revision, fitting.with(cut), revisedAt, resized, dropped, updated, preferredNodes)
                .with(revision.content().objects().stream()
                        .map(cut::withConcurrency)
                        .toList());
    }

    Order steered(Map<String, List<String>> nodes) {
        return new Order(goal, revision, fitting, revisedAt, resized, dropped, updated, nodes);
    }

    /** The dropped objects that are to go now. A hook of an earlier event stays until the attempt is removed. */
    public List<NamedObject> toRemove() {
        return dropped.stream()
                .filter(object -> !fitting.cut().omits(object.ref()))
                .toList();
    }

    /** Its services are available. No earlier revision makes pods any more, once what it dropped is gone. */
    Order available() {
        boolean partitioned = revision.content().podSets().stream()
                .anyMatch(pods -> pods.scaling() != null && pods.scaling().partitioned());
        return partitioned || !toRemove().isEmpty()
                ? this
                : new Order(
                        goal,
                        revision,
                        fitting.withoutEarlierCosts(),
                        revisedAt,
                        resized,
                        dropped,
                        updated,
                        preferredNodes);
    }

    Order applied(boolean droppedRemain) {
        List<NamedObject> left = dropped.stream()
                .filter(object -> droppedRemain || fitting.cut().omits(object.ref()))
                .toList();
        return new Order(goal, revision, fitting, revisedAt, resized, left, Set.of(), preferredNodes);
    }
}
