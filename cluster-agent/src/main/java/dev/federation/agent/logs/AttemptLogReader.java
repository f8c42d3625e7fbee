package dev.federation.agent.logs;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.ObservedContainer;
import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.LogPosition;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers one {@link AgentRequest.FollowLogs}. Each reply waits until the server has stored the previous one. */
public final class AttemptLogReader implements AutoCloseable {
    /** How long a container's log is still followed once the work is over. A pod's default grace period is 30 s. */
    static final Duration GRACE_AFTER_END = Duration.ofSeconds(35);

    static final int MAX_FOLLOWS = 64;
    static final int MAX_READS = 8;

    private static final Duration BUSY_TICK = Duration.ofMillis(100);
    private static final Duration IDLE_TICK = Duration.ofSeconds(1);

    private final AgentLoop loop;
    private final ClusterCache cache;
    private final Consumer<AgentReply> asker;
    private final CoalescedTask reviews;
    private final ContainerLogReader.Context context;
    /**
     * The positions that the server has stored, by pod UID and container name, until the watch shows that container.
     */
    private final Map<String, Map<String, LogPosition>> stored = new HashMap<>();

    private final Map<String, Map<String, ContainerLogReader>> pods = new HashMap<>();
    /** The logs that still have lines to read. A pod's init containers come before its other containers. */
    private final Set<ContainerLogReader> active = new LinkedHashSet<>();

    private final UnfinishedPods unfinishedPods;
    private final MissedPodDetector missedPods;

    /** The UIDs of the pods for which the server had stored any position, until the watch shows them. */
    private final Set<String> storedPods = new HashSet<>();

    private Runnable stopObserving = () -> {};
    private AgentReply.Logs.Progress progress = AgentReply.Logs.Progress.BEHIND;
    private AgentReply.Logs.Progress lastSentProgress = AgentReply.Logs.Progress.BEHIND;
    private @Nullable Instant cutOffAt;

    private boolean mayReply = true;

    private boolean closed;

    AttemptLogReader(
            AgentLoop loop, ClusterCache cache, String namespace, LogReaderFactory source, Consumer<AgentReply> asker) {
        this.loop = loop;
        this.cache = cache;
        this.asker = asker;
        this.reviews = new CoalescedTask(loop, this::review);
        this.context = new ContainerLogReader.Context(
                loop,
                namespace,
                source::open,
                new LogBatch(this::filled),
                source.follows().share(MAX_FOLLOWS),
                source.reads().share(MAX_READS),
                reviews::soon);
        this.unfinishedPods = new UnfinishedPods(context.batch());
        this.missedPods = new MissedPodDetector(context.batch());
    }

    void start(AgentRequest.FollowLogs request) {
        request.positions().forEach(this::resume);
        missedPods.expect(request.ran());
        long unread = cache.takeUnobservedPods(request.attempt()).stream()
                .filter(uid -> !storedPods.contains(uid))
                .count();
        if (unread > 0) {
            context.batch()
                    .addNotice("lines may be missing: at least " + unread
                            + " pod(s) came and went while nobody read the log");
        }
        cache.objectsOf(request.attempt()).stream()
                .sorted(Comparator.comparing(object -> object.metadata().name()))
                .forEach(object -> objectChanged(object, false));
        stopObserving = cache.observe(request.attempt(), this::objectChanged);
        reviews.soon();
    }

    /** The server has stored the last reply, so the next may be sent. */
    public void more() {
        mayReply = true;
        reviews.soon();
    }

    /** The attempt's work is over, so no further pod will appear. */
    public void conclude() {
        if (cutOffAt == null) {
            cutOffAt = loop.now().plus(GRACE_AFTER_END);
            reviews.soon();
        }
    }

    @Override
    public void close() {
        closed = true;
        stopObserving.run();
        active.forEach(ContainerLogReader::close);
    }

    private void resume(LogPosition position) {
        if (position.container().equals(LogPosition.TALLY)) {
            missedPods.resume(position);
            return;
        }
        storedPods.add(position.podUid());
        if (position.container().equals(LogPosition.WHOLE_POD)) {
            unfinishedPods.resume(position);
        } else {
            stored.computeIfAbsent(position.podUid(), uid -> new HashMap<>()).put(position.container(), position);
        }
    }

    private void objectChanged(ObservedObject object, boolean gone) {
        if (!object.metadata().namespace().equals(context.namespace())) {
            return;
        }
        if (cache.problem() != null) {
            missedPods.watchesBroken();
        }
        if (object instanceof ObservedPod pod) {
            podChanged(pod, gone);
        } else if (object instanceof ObservedController controller) {
            missedPods.controllerChanged(controller, gone);
        }
        reviews.soon();
    }

    private void podChanged(ObservedPod pod, boolean gone) {
        String uid = pod.metadata().uid();
        if (!pods.containsKey(uid)) {
            boolean wasStored = storedPods.remove(uid);
            missedPods.count(pod, wasStored);
            if (!wasStored) {
                unfinishedPods.add(pod);
            }
        }
        unfinishedPods.seen(pod);
        Map<String, ContainerLogReader> logs = pods.computeIfAbsent(uid, unused -> new LinkedHashMap<>());
        for (ObservedContainer container : pod.containers()) {
            logs.computeIfAbsent(
                            container.name(), name -> new ContainerLogReader(context, position(pod, name), container))
                    .update(container, pod.finished());
        }
        if (gone) {
            // A pod that is gone without having finished or been terminating was deleted during a gap in the watch.
            unfinishedPods.gone(uid, !pod.finished() && !pod.metadata().terminating() && isDrained(uid));
            logs.values().forEach(ContainerLogReader::podGone);
            pods.remove(uid);
        }
        active.addAll(logs.values());
    }

    private boolean isDrained(String podUid) {
        return pods.getOrDefault(podUid, Map.of()).values().stream().allMatch(ContainerLogReader::isDrained);
    }

    private LogPosition position(ObservedPod pod, String container) {
        ObservedMetadata metadata = pod.metadata();
        return Optional.ofNullable(stored.get(metadata.uid()))
                .map(positions -> positions.remove(container))
                .orElseGet(() -> new LogPosition(
                        metadata.uid(), metadata.name(), container, 0, null, 0, LogPosition.State.OPEN));
    }

    private void filled() {
        if (mayReply) {
            reviews.soon();
        }
    }

    /** While the watches are broken, no pod counts as gone and no log is given up. */
    private void review() {
        if (closed) {
            return;
        }
        if (cache.problem() == null) {
            dropUnseen();
            reviewContainers();
            unfinishedPods.closeFinished(this::isDrained);
            missedPods.review(loop.now());
            progress = progress();
        } else {
            active.forEach(ContainerLogReader::watchesBroken);
        }
        if (mayReply && (!context.batch().isEmpty() || progress != lastSentProgress)) {
            mayReply = false;
            lastSentProgress = progress;
            asker.accept(context.batch().take(progress));
        }
        if (!active.isEmpty() || missedPods.isWaiting() || cache.problem() != null) {
            reviews.at(loop.now().plus(progress == AgentReply.Logs.Progress.BEHIND ? BUSY_TICK : IDLE_TICK));
        }
    }

    /** Closes the stored positions of the pods that were deleted while no log request was open. */
    private void dropUnseen() {
        unfinishedPods.dropUnseen(uid -> stored.getOrDefault(uid, Map.of()).values().stream()
                .anyMatch(position -> position.state() != LogPosition.State.DRAINED));
        stored.forEach((uid, positions) -> {
            if (!pods.containsKey(uid)) {
                for (LogPosition position : positions.values()) {
                    ObservedContainer last = new ObservedContainer(
                            position.container(), false, position.run(), ObservedContainer.State.ENDED, null, null);
                    ContainerLogReader log = new ContainerLogReader(context, position, last);
                    log.podGone();
                    active.add(log);
                }
            }
        });
        stored.entrySet().removeIf(pod -> pod.getValue().isEmpty() || !pods.containsKey(pod.getKey()));
    }

    private void reviewContainers() {
        Set<String> heldUp = new HashSet<>();
        for (ContainerLogReader log : active) {
            if (cutOffAt != null) {
                log.conclude(!loop.now().isBefore(cutOffAt));
            }
            if (!heldUp.contains(log.podUid())) {
                log.review();
            }
            if (log.comesFirst()) {
                heldUp.add(log.podUid());
            }
        }
        active.removeIf(ContainerLogReader::isDrained);
    }

    private AgentReply.Logs.Progress progress() {
        if (missedPods.isWaiting()) {
            return AgentReply.Logs.Progress.BEHIND;
        }
        if (cutOffAt != null && active.isEmpty()) {
            return AgentReply.Logs.Progress.COMPLETE;
        }
        return active.stream().allMatch(ContainerLogReader::isCaughtUp)
                ? AgentReply.Logs.Progress.CAUGHT_UP
                : AgentReply.Logs.Progress.BEHIND;
    }
}
