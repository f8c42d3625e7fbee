package dev.federation.agent.logs;

import dev.federation.agent.cache.ObservedPod;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogPosition.State;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The pods that may still write lines. Each gets a stored position of its own, because a container has one only once it
 * has been read. If such a pod is deleted while nobody watches, a container may have started or restarted unseen, and
 * the log gets a notice.
 */
final class UnfinishedPods {
    private final LogBatch batch;
    private final Map<String, LogPosition> positions = new HashMap<>();

    /** The pods that have finished and are still being read, by UID. */
    private final Map<String, ObservedPod> finishing = new HashMap<>();

    /** The UIDs of the pods with a stored position that the watch has not shown since. */
    private final Set<String> unseen = new HashSet<>();

    UnfinishedPods(LogBatch batch) {
        this.batch = batch;
    }

    void resume(LogPosition stored) {
        positions.put(stored.podUid(), stored);
        unseen.add(stored.podUid());
    }

    void add(ObservedPod pod) {
        move(
                new LogPosition(
                        pod.metadata().uid(), pod.metadata().name(), LogPosition.WHOLE_POD, 0, null, 0, State.OPEN),
                State.OPEN);
    }

    void seen(ObservedPod pod) {
        String uid = pod.metadata().uid();
        unseen.remove(uid);
        LogPosition position = positions.get(uid);
        if (pod.finished() && position != null && position.state() == State.OPEN) {
            finishing.put(uid, pod);
        }
    }

    /** With {@code unexplained}, lines may have been lost with the pod, and no container's log will say so. */
    void gone(String uid, boolean unexplained) {
        finishing.remove(uid);
        LogPosition position = positions.get(uid);
        if (position != null) {
            if (unexplained && position.state() == State.OPEN) {
                batch.addNotice(
                        "lines may be missing: pod " + position.pod() + " was deleted while it was not being read");
            }
            move(position, State.GONE);
        }
    }

    /**
     * Treats the unseen pods as gone. {@code halfRead} says, by pod UID, whether a container's log was left unfinished.
     */
    void dropUnseen(Predicate<String> halfRead) {
        unseen.forEach(uid -> gone(uid, !halfRead.test(uid)));
        unseen.clear();
    }

    /**
     * Closes the pods that have finished and are fully read. A pod with containers then needs no position of its own,
     * because their positions identify it.
     */
    void closeFinished(Predicate<String> drained) {
        for (ObservedPod pod : List.copyOf(finishing.values())) {
            String uid = pod.metadata().uid();
            LogPosition position = positions.get(uid);
            if (position != null && drained.test(uid)) {
                finishing.remove(uid);
                move(position, pod.containers().isEmpty() ? State.DRAINED : State.GONE);
            }
        }
    }

    private void move(LogPosition from, State state) {
        LogPosition to = from.in(state);
        positions.compute(to.podUid(), (uid, old) -> state == State.GONE ? null : to);
        batch.add(to);
    }
}
