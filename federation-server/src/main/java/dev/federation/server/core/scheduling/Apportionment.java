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
    private static final Comparator<Claim> MOST_DESERVING = Comparator.comparingInt(
                    (Claim claim) -> claim.portion().tier)
            .thenComparing((one, other) -> Long.compare(
                    one.divisor() * other.portion().weight(),
                    other.divisor() * one.portion().weight()))
            .thenComparingLong(Claim::turn);

    /** A cluster's claim to one more replica than it has. */
    record Claim(Portion portion, int replicas, long turn) {
        private long divisor() {
            return 2L * replicas + 1;
        }
    }

    private Apportionment() {}

    /** What each would have with this many more among them. Nothing is changed. Turns are counted on from the last. */
    static List<Claim> grown(List<Portion> portions, String runnable, int more, long lastTurn) {
        Queue<Claim> claims = new PriorityQueue<>(MOST_DESERVING);
        portions.forEach(portion -> claims.add(new Claim(portion, portion.get(runnable), portion.turn)));
        for (int given = 1; given <= more && !claims.isEmpty(); given++) {
            Claim next = claims.remove();
            claims.add(new Claim(next.portion(), next.replicas() + 1, lastTurn + given));
        }
        return List.copyOf(claims);
    }

    /** Takes this many away, each from the cluster that had the least claim to its last. */
    static void shrink(List<Portion> portions, String runnable, int fewer) {
        Queue<Claim> claims = new PriorityQueue<>(MOST_DESERVING.reversed());
        Consumer<Portion> offerLast = portion -> {
            if (portion.get(runnable) > 0) {
                claims.add(new Claim(portion, portion.get(runnable) - 1, portion.turn));
            }
        };
        portions.forEach(offerLast);
        for (int taken = 0; taken < fewer; taken++) {
            Claim last = claims.remove();
            last.portion().set(runnable, last.replicas());
            offerLast.accept(last.portion());
        }
    }
}
