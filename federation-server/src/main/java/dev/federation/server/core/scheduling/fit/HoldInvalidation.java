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
 * What has changed in a cluster since the pods of its holds were assumed. Only the pods that those changes affect are
 * forgotten, so handling a small pod costs the same beside a hold of 100,000 pods as without it.
 */
final class HoldInvalidation {
    /** Beyond this many different changes, assuming all holds again is quicker than checking each against each. */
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

    /** An empty node has been added, which may be a new topology domain to spread over. */
    void nodeAdded() {
        newNodes = true;
    }

    void everythingChanged() {
        everything = true;
    }

    /**
     * Forgets the assumed pods whose nodes may no longer suit them.
     *
     * @param holds oldest first
     * @param gaveUp called for each hold that has given up room for good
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

    /** If a hold may move, the holds that have affinity to it or spread with it must be assumed again too. */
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
