package dev.federation.server.core.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an attempt's cluster is to have.
 *
 * @param spec the revision's, with this cluster's overrides and share
 * @param runs the Pods and Jobs that the attempt creates and follows
 * @param skipped those that had finished when the order was made. They are in the spec, but are not sent
 * @param preferredNodes by pod set id, the nodes that its pods are steered to
 */
public record Order(
        int revision,
        WorkloadSpec spec,
        Fitting fitting,
        List<RunKey> runs,
        List<RunKey> skipped,
        Update update,
        Map<String, List<String>> preferredNodes) {

    /** What the agent is to do with the order. Each {@link AttemptPhase} has one. */
    public enum Goal {
        HOLD,
        RESERVE,
        RELEASE,
        RUN,
        WITHDRAW,
        REMOVE,
        NONE
    }

    /**
     * How the order differs from what the cluster had before.
     *
     * @param sequence how often a new revision or share has come
     * @param revisedAt when a new revision or share last came, in seconds since 1970; zero if none has
     * @param resized whether the last change kept the revision, as a new share does
     * @param dropped the objects of earlier revisions that may still be in the cluster
     * @param changed the ids of the objects that are to be updated, until the member has applied the order
     */
    public record Update(
            int sequence, long revisedAt, boolean resized, List<NamedObject> dropped, Set<String> changed) {
        static final Update NONE = new Update(0, 0, false, List.of(), Set.of());
    }

    /** The first order of an attempt. */
    public static Order of(Revision revision, Fitting fitting, List<RunKey> finished) {
        List<RunKey> runs = new ArrayList<>(revision.runs());
        runs.removeIf(run -> fitting.overrides().omits(run.object()));
        List<RunKey> skipped = runs.stream().filter(finished::contains).toList();
        runs.removeAll(skipped);
        WorkloadSpec spec = revision.spec().withOverrides(fitting.overrides());
        return new Order(revision.number(), spec, fitting, List.copyOf(runs), skipped, Update.NONE, Map.of());
    }

    /** The objects of its revision, and those that it drops. */
    public List<NamedObject> objects() {
        return Stream.concat(spec.objects().stream(), update.dropped().stream()).toList();
    }

    public List<RunKey> allRuns() {
        return Stream.concat(runs.stream(), skipped.stream()).toList();
    }

    public boolean skips(ObjectRef object) {
        return skipped.stream().anyMatch(run -> run.object().equals(object));
    }

    /** The node labels that service affinity requires of the pod set with this id. */
    public LabelSelector pinnedOf(String podSet) {
        return fitting.pinned().getOrDefault(podSet, LabelSelector.EVERYTHING);
    }

    /** How long its pods may stay unbound. */
    public Duration startWithin() {
        return spec.placement().startWithin().plus(fitting.scaleUp());
    }

    /** The dropped objects that are to go now. A hook of an earlier event stays until the attempt is removed. */
    public List<NamedObject> toRemove() {
        return update.dropped().stream()
                .filter(object -> !fitting.overrides().omits(object.ref()))
                .toList();
    }

    boolean differsFrom(Order other) {
        return update.sequence() != other.update.sequence()
                || revision != other.revision
                || !fitting.overrides().equals(other.fitting.overrides())
                || !spec.objects().equals(other.spec.objects());
    }

    /** The next order, as an update of this one. A runnable that does not change keeps its pins. */
    public Order revisedTo(Order next, Instant now) {
        Map<String, LabelSelector> pins = new HashMap<>(next.fitting.pinned());
        for (PodSet pods : next.spec.podSets()) {
            if (fitting.pinned().containsKey(pods.id()) && spec.objects().contains(next.spec.objectOf(pods))) {
                pins.put(pods.id(), pinnedOf(pods.id()));
            }
        }
        List<NamedObject> dropped =
                objects().stream().filter(next::drops).distinct().toList();
        boolean resized = next.revision == revision;
        Update change = new Update(update.sequence() + 1, now.getEpochSecond(), resized, dropped, changedIn(next.spec));
        return next.with(next.spec, next.fitting.pinnedTo(pins), change);
    }

    /** A skipped Job is not sent, so it cannot replace another run of its name. That one must be dropped. */
    private boolean drops(NamedObject old) {
        return spec.find(old.ref())
                .map(next -> !next.equals(old) && skips(next.ref()))
                .orElse(true);
    }

    /** The same revision, with some objects under other digests, so that the agent updates those. */
    public Order with(List<NamedObject> objects) {
        WorkloadSpec next = spec.with(objects);
        Update resize = new Update(update.sequence(), update.revisedAt(), true, update.dropped(), changedIn(next));
        return with(next, fitting, resize);
    }

    /** The ids of the objects that differ from this order's, or whose last change has yet to be applied. */
    private Set<String> changedIn(WorkloadSpec next) {
        return next.objects().stream()
                .filter(object -> !spec.objects().contains(object)
                        || update.changed().contains(object.ref().id()))
                .map(object -> object.ref().id())
                .collect(Collectors.toUnmodifiableSet());
    }

    public Order withOneRunAtATime(Set<String> cronJobs) {
        ClusterOverrides overrides = fitting.overrides().withOneRunAtATime(cronJobs);
        List<NamedObject> objects =
                spec.objects().stream().map(overrides::withConcurrency).toList();
        return with(spec, fitting.with(overrides), update).with(objects);
    }

    public Order steered(Map<String, List<String>> nodes) {
        return new Order(revision, spec, fitting, runs, skipped, update, nodes);
    }

    /** The member has applied the order, and may still be removing what it drops. */
    public Order applied(boolean droppedRemain) {
        List<NamedObject> left = update.dropped().stream()
                .filter(object -> droppedRemain || fitting.overrides().omits(object.ref()))
                .toList();
        return with(spec, fitting, new Update(update.sequence(), update.revisedAt(), update.resized(), left, Set.of()));
    }

    /** Its services are available, so earlier revisions cost no more quota, unless they can still make pods. */
    public Order available() {
        boolean partitioned = spec.podSets().stream()
                .anyMatch(pods -> pods.scaling() != null && pods.scaling().partitioned());
        return partitioned || !toRemove().isEmpty() ? this : with(spec, fitting.withoutEarlierCosts(), update);
    }

    private Order with(WorkloadSpec nextSpec, Fitting nextFitting, Update nextUpdate) {
        return new Order(revision, nextSpec, nextFitting, runs, skipped, nextUpdate, preferredNodes);
    }
}
