package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.server.core.scheduling.model.ClusterModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What has changed in a cluster since its holds were seated. It unseats only what those changes bear on, so that a
 * small pod costs the same beside a hold of 100,000 pods as without it.
 */
final class HoldInvalidation {
    /** With more different changes than this, seating every hold again is quicker than asking each about each. */
    private static final int MAX_TRACKED = 64;

    private final Set<PodShape> arrived = new LinkedHashSet<>();
    private final Set<PodShape> left = new LinkedHashSet<>();
    private final Set<String> fullerNodes = new LinkedHashSet<>();
    private boolean storage;
    private boolean newNodes;
    private boolean everything;

    void arrived(PodFact pod) {
        everything |= arrived.size() == MAX_TRACKED || fullerNodes.size() == MAX_TRACKED;
        if (!everything) {
            arrived.add(pod.shape());
            fullerNodes.add(pod.node());
        }
    }

    void left(PodShape shape) {
        everything |= left.size() == MAX_TRACKED;
        if (!everything) {
            left.add(shape);
        }
    }

    void storageChanged() {
        storage = true;
    }

    /** A node without pods has come, which may be a new domain to spread over. */
    void nodeAdded() {
        newNodes = true;
    }

    void everythingChanged() {
        everything = true;
    }

    /**
     * Takes pods off the seats that are in doubt.
     *
     * @param holds oldest first
     * @param gaveUp hears of each hold that has given seats up for good
     */
    void invalidate(Collection<Hold> holds, ClusterModel cluster, Consumer<Hold> gaveUp) {
        for (Hold hold : holds) {
            if (everything
                    || (newNodes && !hold.hasIndependentPods())
                    || (storage && !hold.template().claims().isEmpty())
                    || arrived.stream().anyMatch(shape -> PeerSelection.dependsOn(hold.template(), shape))
                    || left.stream().anyMatch(shape -> PeerSelection.needs(hold.template(), shape))) {
                hold.forgetAll();
            }
        }
        List<Hold> all = new ArrayList<>(holds);
        Set<Hold> smaller = new LinkedHashSet<>();
        all.stream().filter(hold -> hold.dropSurplus(cluster)).forEach(smaller::add);
        for (String node : fullerNodes) {
            for (int newest = all.size() - 1; newest >= 0; newest--) {
                if (all.get(newest).yieldOn(node, cluster)) {
                    smaller.add(all.get(newest));
                }
            }
        }
        smaller.forEach(gaveUp);
        forgetDependents(all, smaller);
    }

    /** A hold that may move takes along those that must be beside it, or be spread with it. */
    private static void forgetDependents(List<Hold> holds, Set<Hold> smaller) {
        List<Hold> followers = new ArrayList<>(holds);
        followers.removeIf(hold -> hold.isForgotten() || hold.hasIndependentPods());
        if (followers.isEmpty()) {
            return;
        }
        Deque<Hold> moving = new ArrayDeque<>(smaller);
        holds.stream().filter(Hold::isForgotten).forEach(moving::add);
        for (int asked = 0; !moving.isEmpty() && !followers.isEmpty(); asked++) {
            PodShape shape = moving.remove().template().shape();
            for (Hold follower : followers) {
                if (asked == MAX_TRACKED || PeerSelection.needs(follower.template(), shape)) {
                    follower.forgetAll();
                    moving.add(follower);
                }
            }
            followers.removeIf(Hold::isForgotten);
        }
    }
}
