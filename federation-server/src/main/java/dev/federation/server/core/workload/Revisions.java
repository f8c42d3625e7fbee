package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The revisions that a workload still has a use for. One revision may fill several of these roles.
 *
 * @param target the latest
 * @param previous the last that passed its checks, until the target is rolled out. A lost copy is replaced with it
 * @param lastGood what a cancelled update goes back to, until the target is done in every cluster
 * @param overtaken the one that was still rolling out when the target came. It may yet become the last good one
 * @param lastPermitNumber the highest that a {@link ClusterPermit} of any revision has had
 */
public record Revisions(
        Revision target,
        @Nullable Revision previous,
        @Nullable Revision lastGood,
        @Nullable Revision overtaken,
        int lastPermitNumber) {

    public List<Revision> all() {
        Map<Integer, Revision> byNumber = new TreeMap<>();
        Stream.of(target, previous, lastGood, overtaken)
                .filter(Objects::nonNull)
                .forEach(one -> byNumber.put(one.number(), one));
        return List.copyOf(byNumber.values());
    }

    /** The revisions that can go to a cluster: the target, and the previous if there is one. */
    public List<Revision> placeable() {
        return previous == null ? List.of(target) : List.of(target, previous);
    }

    /** The placeable revision with this number. */
    public Revision get(int number) {
        return number == target.number() ? target : requireNonNull(previous);
    }

    /** The last good revision, or else the previous. It is the target if release 0.1.0 had dropped the good one. */
    public @Nullable Revision toGoBackTo() {
        return lastGood == null ? previous : lastGood;
    }

    /** Whether job checks are remembered for the cluster, so that its removal matters to the workload. */
    public boolean hasJobChecksIn(String cluster) {
        return all().stream().anyMatch(one -> one.permit().in(cluster).isPresent());
    }

    /** Replaces the revision in each of its roles. */
    public Revisions with(Revision next) {
        IntStream numbers = next.permit().clusters().stream().mapToInt(ClusterPermit::number);
        int last = numbers.reduce(lastPermitNumber, Math::max);
        Revision latest = target.number() == next.number() ? next : target;
        return new Revisions(latest, or(previous, next), or(lastGood, next), or(overtaken, next), last);
    }

    public Revisions withPrevious(@Nullable Revision next) {
        return new Revisions(target, next, lastGood, overtaken, lastPermitNumber);
    }

    public Revisions withLastGood(@Nullable Revision next) {
        return new Revisions(target, previous, next, null, lastPermitNumber);
    }

    private static @Nullable Revision or(@Nullable Revision old, Revision next) {
        return old != null && old.number() == next.number() ? next : old;
    }
}
