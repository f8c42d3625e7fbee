package dev.federation.agent.log;

import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenContainer;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.loop.Wakeup;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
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

/** Answers one {@link Request.FollowLogs}, with one reply on its way at a time. */
public final class AttemptLogs implements AutoCloseable {
    /** How long a container may run on once the work is over. A pod's default grace period is 30 s. */
    static final Duration LAST_WORDS = Duration.ofSeconds(35);

    static final int MAX_FOLLOWS = 64;
    static final int MAX_READS = 8;

    private static final Duration BUSY_TICK = Duration.ofMillis(100);
    private static final Duration IDLE_TICK = Duration.ofSeconds(1);

    private final Loop loop;
    private final Inventory inventory;
    private final Consumer<Reply> asker;
    private final Wakeup reviews;
    private final ContainerLog.Shared shared;
    /** By pod UID and container name: the stored positions of containers that have not been seen yet. */
    private final Map<String, Map<String, LogPosition>> stored = new HashMap<>();

    private final Map<String, Map<String, ContainerLog>> pods = new HashMap<>();
    /** Those that are not drained. A pod's init containers come before its others. */
    private final Set<ContainerLog> active = new LinkedHashSet<>();

    private final OpenPods openPods;
    private final MissedPods missedPods;

    /** The UIDs of the pods that had any stored position, until they are seen. */
    private final Set<String> storedPods = new HashSet<>();

    private Runnable stopObserving = () -> {};
    private Reply.Logs.Progress progress = Reply.Logs.Progress.BEHIND;
    private Reply.Logs.Progress told = Reply.Logs.Progress.BEHIND;
    private @Nullable Instant cutOffAt;

    private boolean mayReply = true;

    private boolean closed;

    AttemptLogs(Loop loop, Inventory inventory, String namespace, LogSource source, Consumer<Reply> asker) {
        this.loop = loop;
        this.inventory = inventory;
        this.asker = asker;
        this.reviews = new Wakeup(loop, this::review);
        this.shared = new ContainerLog.Shared(
                loop,
                namespace,
                source::open,
                new Batch(this::filled),
                source.follows().share(MAX_FOLLOWS),
                source.reads().share(MAX_READS),
                reviews::soon);
        this.openPods = new OpenPods(shared.batch());
        this.missedPods = new MissedPods(shared.batch());
    }

    void start(Request.FollowLogs request) {
        request.positions().forEach(this::resume);
        missedPods.expect(request.ran());
        long unread = inventory.takeUnobservedPods(request.attempt()).stream()
                .filter(uid -> !storedPods.contains(uid))
                .count();
        if (unread > 0) {
            shared.batch()
                    .remark("lines may be missing: at least " + unread
                            + " pod(s) came and went while nobody read the log");
        }
        inventory.objectsOf(request.attempt()).stream()
                .sorted(Comparator.comparing(object -> object.metadata().name()))
                .forEach(object -> see(object, false));
        stopObserving = inventory.observe(request.attempt(), this::see);
        reviews.soon();
    }

    /** The server has stored the last reply. */
    public void more() {
        mayReply = true;
        reviews.soon();
    }

    /** No further pod is to be expected. */
    public void conclude() {
        if (cutOffAt == null) {
            cutOffAt = loop.now().plus(LAST_WORDS);
            reviews.soon();
        }
    }

    @Override
    public void close() {
        closed = true;
        stopObserving.run();
        active.forEach(ContainerLog::close);
    }

    private void resume(LogPosition position) {
        if (position.container().equals(LogPosition.TALLY)) {
            missedPods.resume(position);
            return;
        }
        storedPods.add(position.podUid());
        if (position.container().equals(LogPosition.WHOLE_POD)) {
            openPods.resume(position);
        } else {
            stored.computeIfAbsent(position.podUid(), uid -> new HashMap<>()).put(position.container(), position);
        }
    }

    private void see(Seen object, boolean gone) {
        if (!object.metadata().namespace().equals(shared.namespace())) {
            return;
        }
        if (inventory.problem() != null) {
            missedPods.outOfSight();
        }
        if (object instanceof SeenPod pod) {
            seePod(pod, gone);
        } else if (object instanceof SeenController controller) {
            missedPods.see(controller, gone);
        }
        reviews.soon();
    }

    private void seePod(SeenPod pod, boolean gone) {
        String uid = pod.metadata().uid();
        if (!pods.containsKey(uid)) {
            boolean wasStored = storedPods.remove(uid);
            missedPods.count(pod, wasStored);
            if (!wasStored) {
                openPods.add(pod);
            }
        }
        openPods.seen(pod);
        Map<String, ContainerLog> logs = pods.computeIfAbsent(uid, unused -> new LinkedHashMap<>());
        for (SeenContainer container : pod.containers()) {
            logs.computeIfAbsent(container.name(), name -> new ContainerLog(shared, position(pod, name), container))
                    .see(container, pod.finished());
        }
        if (gone) {
            // Only a gap in the watch lets a pod go without a sign of its deletion.
            openPods.gone(uid, !pod.finished() && !pod.metadata().terminating() && isDrained(uid));
            logs.values().forEach(ContainerLog::podGone);
            pods.remove(uid);
        }
        active.addAll(logs.values());
    }

    private boolean isDrained(String podUid) {
        return pods.getOrDefault(podUid, Map.of()).values().stream().allMatch(ContainerLog::isDrained);
    }

    private LogPosition position(SeenPod pod, String container) {
        Metadata metadata = pod.metadata();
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

    /** While the cluster is out of sight, no pod is taken for gone and no log is given up. */
    private void review() {
        if (closed) {
            return;
        }
        if (inventory.problem() == null) {
            dropUnseen();
            reviewContainers();
            openPods.closeFinished(this::isDrained);
            missedPods.review(loop.now());
            progress = progress();
        } else {
            active.forEach(ContainerLog::outOfSight);
        }
        if (mayReply && (!shared.batch().isEmpty() || progress != told)) {
            mayReply = false;
            told = progress;
            asker.accept(shared.batch().take(progress));
        }
        if (!active.isEmpty() || missedPods.isWaiting() || inventory.problem() != null) {
            reviews.at(loop.now().plus(progress == Reply.Logs.Progress.BEHIND ? BUSY_TICK : IDLE_TICK));
        }
    }

    /** The pods that went while nobody was asking. */
    private void dropUnseen() {
        openPods.dropUnseen(uid -> stored.getOrDefault(uid, Map.of()).values().stream()
                .anyMatch(position -> position.state() != LogPosition.State.DRAINED));
        stored.forEach((uid, positions) -> {
            if (!pods.containsKey(uid)) {
                for (LogPosition position : positions.values()) {
                    SeenContainer last = new SeenContainer(
                            position.container(), false, position.run(), SeenContainer.State.ENDED, null, null);
                    ContainerLog log = new ContainerLog(shared, position, last);
                    log.podGone();
                    active.add(log);
                }
            }
        });
        stored.entrySet().removeIf(pod -> pod.getValue().isEmpty() || !pods.containsKey(pod.getKey()));
    }

    private void reviewContainers() {
        Set<String> heldUp = new HashSet<>();
        for (ContainerLog log : active) {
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
        active.removeIf(ContainerLog::isDrained);
    }

    private Reply.Logs.Progress progress() {
        if (missedPods.isWaiting()) {
            return Reply.Logs.Progress.BEHIND;
        }
        if (cutOffAt != null && active.isEmpty()) {
            return Reply.Logs.Progress.COMPLETE;
        }
        return active.stream().allMatch(ContainerLog::isCaughtUp)
                ? Reply.Logs.Progress.CAUGHT_UP
                : Reply.Logs.Progress.BEHIND;
    }
}
