package dev.federation.server.core.scheduling;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Hands out replicas one at a time by Sainte-Laguë's rule: the next goes to the cluster with the fewest for its weight.
 * Unlike rounding each cluster's quota, it never takes one away when the total grows.
 */
final class Apportionment {
    private static final Comparator<Allocation> MOST_DESERVING = Comparator.comparingInt(
                    (Allocation claim) -> claim.share().tier)
            .thenComparing((one, other) -> Long.compare(
                    one.divisor() * other.share().weight(),
                    other.divisor() * one.share().weight()))
            .thenComparingLong(Allocation::lastGrown);

    /** A cluster's claim to one more replica than it has. */
    record Allocation(ClusterShare share, int replicas, long lastGrown) {
        private long divisor() {
            return 2L * replicas + 1;
        }
    }

    private Apportionment() {}

    /** What each would have with this many more among them. Nothing is changed. Turns are counted on from the last. */
    static List<Allocation> grow(List<ClusterShare> portions, String runnable, int more, long lastTurn) {
        Queue<Allocation> claims = new PriorityQueue<>(MOST_DESERVING);
        portions.forEach(portion -> claims.add(new Allocation(portion, portion.get(runnable), portion.lastGrown)));
        for (int given = 1; given <= more && !claims.isEmpty(); given++) {
            Allocation next = claims.remove();
            claims.add(new Allocation(next.share(), next.replicas() + 1, lastTurn + given));
        }
        return List.copyOf(claims);
    }

    /** Takes this many away, each from the cluster that had the least claim to its last. */
    static void shrink(List<ClusterShare> portions, String runnable, int fewer) {
        Queue<Allocation> claims = new PriorityQueue<>(MOST_DESERVING.reversed());
        Consumer<ClusterShare> offerLast = portion -> {
            if (portion.get(runnable) > 0) {
                claims.add(new Allocation(portion, portion.get(runnable) - 1, portion.lastGrown));
            }
        };
        portions.forEach(offerLast);
        for (int taken = 0; taken < fewer; taken++) {
            Allocation last = claims.remove();
            last.share().set(runnable, last.replicas());
            offerLast.accept(last.share());
        }
    }
}
