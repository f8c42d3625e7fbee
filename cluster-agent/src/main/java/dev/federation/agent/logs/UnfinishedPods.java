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
 * The pods that may still write lines. Each has a stored position of its own, since a container has one only once it
 * has been read. If such a pod goes unwatched, a container of it may have started, or started again.
 */
final class UnfinishedPods {
    private final LogBatch batch;
    private final Map<String, LogPosition> positions = new HashMap<>();

    /** By UID, those that have finished and are still being read. */
    private final Map<String, ObservedPod> finishing = new HashMap<>();

    /** The UIDs of those that were stored, and have not been seen since. */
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

    /** @param unexplained whether lines may have gone with it, and none of its containers' logs will say so */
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

    /** The predicate says whether a container of the pod with that UID was left half read. */
    void dropUnseen(Predicate<String> halfRead) {
        unseen.forEach(uid -> gone(uid, !halfRead.test(uid)));
        unseen.clear();
    }

    /** A pod that has a container's position is known by that from now on. */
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
