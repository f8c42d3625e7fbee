package dev.federation.server.core.scheduling;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Hands out replicas one at a time by Sainte-Laguë's rule: the next goes to the cluster that has the fewest for its
 * weight. Unlike rounding each cluster's proportion, this never takes a replica from a cluster when the total grows.
 */
final class Apportionment {
    private static final Comparator<Allocation> MOST_DESERVING = Comparator.comparingInt(
                    (Allocation allocation) -> allocation.share().tier)
            .thenComparing((one, other) -> Long.compare(
                    one.divisor() * other.share().weight(),
                    other.divisor() * one.share().weight()))
            .thenComparingLong(Allocation::lastGrown);

    /** A number of replicas for one cluster, which decides how much the cluster deserves one more. */
    record Allocation(ClusterShare share, int replicas, long lastGrown) {
        private long divisor() {
            return 2L * replicas + 1;
        }
    }

    private Apportionment() {}

    /**
     * What each cluster would have if {@code more} replicas were added among them. The shares are not changed. Each
     * added replica gets the next number after {@code latestGrowth}, to break later ties.
     */
    static List<Allocation> grow(List<ClusterShare> shares, String runnable, int more, long latestGrowth) {
        Queue<Allocation> allocations = new PriorityQueue<>(MOST_DESERVING);
        shares.forEach(share -> allocations.add(new Allocation(share, share.get(runnable), share.lastGrown)));
        for (int given = 1; given <= more && !allocations.isEmpty(); given++) {
            Allocation next = allocations.remove();
            allocations.add(new Allocation(next.share(), next.replicas() + 1, latestGrowth + given));
        }
        return List.copyOf(allocations);
    }

    /** Removes {@code fewer} replicas, each from the cluster that least deserved its last replica. */
    static void shrink(List<ClusterShare> shares, String runnable, int fewer) {
        Queue<Allocation> allocations = new PriorityQueue<>(MOST_DESERVING.reversed());
        Consumer<ClusterShare> offerLast = share -> {
            if (share.get(runnable) > 0) {
                allocations.add(new Allocation(share, share.get(runnable) - 1, share.lastGrown));
            }
        };
        shares.forEach(offerLast);
        for (int taken = 0; taken < fewer; taken++) {
            Allocation last = allocations.remove();
            last.share().set(runnable, last.replicas());
            offerLast.accept(last.share());
        }
    }
}
