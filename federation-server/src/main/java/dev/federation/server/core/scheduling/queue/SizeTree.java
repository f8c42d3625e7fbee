package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lines in the order of their turns, each with a size in several dimensions. It is a treap whose every subtree knows
 * its least size in each, so a search for the first that fits passes over whole subtrees that cannot.
 */
final class SizeTree {

    private final SplittableRandom ranks = new SplittableRandom(0);
    private @Nullable Node root;

    private static final class Node {
        final QueuedWorkload place;
        final EquivalenceClass line;
        final long[] size;
        final long[] least;
        final int rank;

        @Nullable
        Node left;

        @Nullable
        Node right;

        Node(EquivalenceClass line, long[] size, int rank) {
            this.place = line.first();
            this.line = line;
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

    /** The line's first ticket must not change until it is removed. */
    void add(EquivalenceClass line, long[] size) {
        root = add(root, new Node(line, size, ranks.nextInt()));
    }

    void remove(EquivalenceClass line) {
        root = remove(requireNonNull(root), line.first());
    }

    /** False only if no line fits. Whatever fits, something smaller must fit too. */
    boolean mayHold(Predicate<long[]> fits) {
        return root != null && fits.test(root.least);
    }

    /** The first that fits, from this place on; from the start if there is none. */
    Optional<EquivalenceClass> first(@Nullable QueuedWorkload from, Predicate<long[]> fits) {
        return Optional.ofNullable(first(root, from, fits));
    }

    private static @Nullable EquivalenceClass first(
            @Nullable Node tree, @Nullable QueuedWorkload from, Predicate<long[]> fits) {
        if (tree == null || !fits.test(tree.least)) {
            return null;
        }
        if (from != null && QueueItem.WORKLOAD_ORDER.compare(tree.place, from) < 0) {
            return first(tree.right, from, fits);
        }
        EquivalenceClass earlier = first(tree.left, from, fits);
        if (earlier != null) {
            return earlier;
        }
        return fits.test(tree.size) ? tree.line : first(tree.right, null, fits);
    }

    private static Node add(@Nullable Node tree, Node added) {
        if (tree == null) {
            return added;
        }
        if (QueueItem.WORKLOAD_ORDER.compare(added.place, tree.place) < 0) {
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

    private static @Nullable Node remove(Node tree, QueuedWorkload place) {
        int order = QueueItem.WORKLOAD_ORDER.compare(place, tree.place);
        if (order == 0) {
            return join(tree.left, tree.right);
        }
        return order < 0
                ? tree.with(remove(requireNonNull(tree.left), place), tree.right)
                : tree.with(tree.left, remove(requireNonNull(tree.right), place));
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
