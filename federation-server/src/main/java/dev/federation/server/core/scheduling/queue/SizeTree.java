package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Equivalence classes in queue order, each with a size in several dimensions. It is a treap in which every subtree
 * knows its least size in each dimension, so a search for the first class that fits can skip whole subtrees.
 */
final class SizeTree {

    private final SplittableRandom ranks = new SplittableRandom(0);
    private @Nullable Node root;

    private static final class Node {
        final QueuedWorkload position;
        final EquivalenceClass eqClass;
        final long[] size;
        final long[] least;
        final int rank;

        @Nullable
        Node left;

        @Nullable
        Node right;

        Node(EquivalenceClass eqClass, long[] size, int rank) {
            this.position = eqClass.first();
            this.eqClass = eqClass;
            this.size = size;
            this.least = size.clone();
            this.rank = rank;
        }

        Node with(@Nullable Node before, @Nullable Node after) {
            left = before;
            right = after;
            for (int i = 0; i < size.length; i++) {
                least[i] = Math.min(size[i], Math.min(leastOf(left, i), leastOf(right, i)));
            }
            return this;
        }

        private static long leastOf(@Nullable Node tree, int dimension) {
            return tree == null ? Long.MAX_VALUE : tree.least[dimension];
        }
    }

    boolean isEmpty() {
        return root == null;
    }

    /** The class's first workload must not change until the class is removed. */
    void add(EquivalenceClass eqClass, long[] size) {
        root = add(root, new Node(eqClass, size, ranks.nextInt()));
    }

    void remove(EquivalenceClass eqClass) {
        root = remove(requireNonNull(root), eqClass.first());
    }

    /** False only if no class fits. The test must be monotonic: if a size fits, every smaller size fits too. */
    boolean mayHold(Predicate<long[]> fits) {
        return root != null && fits.test(root.least);
    }

    /** The first class that fits, at or after {@code from}; or from the start if that is null. */
    Optional<EquivalenceClass> first(@Nullable QueuedWorkload from, Predicate<long[]> fits) {
        return Optional.ofNullable(first(root, from, fits));
    }

    private static @Nullable EquivalenceClass first(
            @Nullable Node tree, @Nullable QueuedWorkload from, Predicate<long[]> fits) {
        if (tree == null || !fits.test(tree.least)) {
            return null;
        }
        if (from != null && QueueItem.WORKLOAD_ORDER.compare(tree.position, from) < 0) {
            return first(tree.right, from, fits);
        }
        EquivalenceClass earlier = first(tree.left, from, fits);
        if (earlier != null) {
            return earlier;
        }
        return fits.test(tree.size) ? tree.eqClass : first(tree.right, null, fits);
    }

    private static Node add(@Nullable Node tree, Node added) {
        if (tree == null) {
            return added;
        }
        if (QueueItem.WORKLOAD_ORDER.compare(added.position, tree.position) < 0) {
            Node left = add(tree.left, added);
            return left.rank > tree.rank
                    ? left.with(left.left, tree.with(left.right, tree.right))
                    : tree.with(left, tree.right);
        }
        Node right = add(tree.right, added);
        return right.rank > tree.rank
                ? right.with(tree.with(tree.left, right.left), right.right)
                : tree.with(tree.left, right);
    }

    private static @Nullable Node remove(Node tree, QueuedWorkload position) {
        int order = QueueItem.WORKLOAD_ORDER.compare(position, tree.position);
        if (order == 0) {
            return join(tree.left, tree.right);
        }
        return order < 0
                ? tree.with(remove(requireNonNull(tree.left), position), tree.right)
                : tree.with(tree.left, remove(requireNonNull(tree.right), position));
    }

    private static @Nullable Node join(@Nullable Node before, @Nullable Node after) {
        if (before == null || after == null) {
            return before == null ? after : before;
        }
        return before.rank > after.rank
                ? before.with(before.left, join(before.right, after))
                : after.with(join(before, after.left), after.right);
    }
}
