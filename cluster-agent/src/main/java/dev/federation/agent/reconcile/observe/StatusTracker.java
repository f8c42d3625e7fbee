package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.status.CronJobRuns;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.agent.status.StatusInputs;
import dev.federation.agent.status.StatusInputs.Existence;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the status of one attempt's runnables, and remembers what the cluster forgets: their outcomes, and the exit
 * codes of deleted pods.
 */
public final class StatusTracker {
    private final AttemptId attempt;
    private final ClusterCache cache;
    private final AttemptMemory memory;
    private final ProgressDeadlines progressDeadlines;
    private final Map<String, RunnableProgress> outcomes = new HashMap<>();
    private final DeletedObjects deletedObjects = new DeletedObjects();

    /** Digests of the Pods and Jobs that were seen to run. */
    private final Set<String> started = new HashSet<>();

    private Set<String> ordered = Set.of();

    public StatusTracker(
            AttemptId attempt, ClusterCache cache, AttemptMemory memory, ProgressDeadlines progressDeadlines) {
        this.attempt = attempt;
        this.cache = cache;
        this.memory = memory;
        this.progressDeadlines = progressDeadlines;
    }

    public void objectChanged(ObservedObject object) {
        // Only objects without a controller count: a Deployment's ReplicaSets inherit its digest, and may outlive it.
        if (ordered.contains(object.metadata().digest())
                && object.metadata().controllerUid().isEmpty()) {
            memory.created.add(object.metadata().digest());
        }
        if (object instanceof ObservedPod pod && pod.runsOnce() && pod.bound()) {
            memory.everBound.set(true);
        }
        if (object instanceof ObservedController controller) {
            progressDeadlines.objectChanged(
                    controller, ordered.contains(controller.metadata().digest()) && !memory.isAheadOf(controller));
        }
    }

    public void objectDeleted(ObservedObject object) {
        deletedObjects.add(object);
    }

    /**
     * Tracks the documents with these digests from now on. A document that was replaced and comes back starts afresh.
     */
    public void track(Set<String> digests) {
        Set<String> unchanged = new HashSet<>(ordered);
        unchanged.retainAll(digests);
        ordered = digests;
        memory.keepOnly(unchanged);
        outcomes.keySet().retainAll(unchanged);
        started.retainAll(unchanged);
        deletedObjects.keepOnly(unchanged);
    }

    /** The progress of each runnable, in the bundle's order. {@code blocker} is why objects are not being created. */
    public Map<Delegation.Item, RunnableProgress> progress(Delegation delegation, @Nullable StatusCause blocker) {
        Map<String, ObservedController> controllers = new HashMap<>();
        Map<String, List<ObservedPod>> pods = new HashMap<>();
        for (ObservedObject object : cache.objectsOf(attempt)) {
            if (object instanceof ObservedController controller) {
                controllers.put(
                        controller.kind().named(controller.metadata().name()).id(), controller);
            } else if (object instanceof ObservedPod pod) {
                pods.computeIfAbsent(pod.runnable(), id -> new ArrayList<>()).add(pod);
            }
        }
        Map<Delegation.Item, RunnableProgress> byItem = new LinkedHashMap<>();
        for (Delegation.Item item : delegation.objects()) {
            RunnableKind.of(item.ref()).ifPresent(kind -> {
                String id = item.ref().id();
                RunnableProgress progress = outcomes.get(item.digest());
                if (progress == null) {
                    progress = RunnableProgress.of(
                            inputs(item, kind, controllers.get(id), pods.getOrDefault(id, List.of()), blocker),
                            started.contains(item.digest()));
                }
                if (kind.runsOnce() && progress.status().state().started()) {
                    started.add(item.digest());
                }
                if (progress.status().state().finished()) {
                    outcomes.put(item.digest(), progress);
                }
                byItem.put(item, progress);
            });
        }
        return byItem;
    }

    private StatusInputs inputs(
            Delegation.Item item,
            RunnableKind kind,
            @Nullable ObservedController named,
            List<ObservedPod> watched,
            @Nullable StatusCause blocker) {
        String digest = item.digest();
        // A Pod or Job with another digest is an earlier run, and is ignored. Any other controller is updated in place.
        ObservedController controller =
                named != null && kind.runsOnce() && !named.metadata().digest().equals(digest) ? null : named;
        CronJobRuns runs = controller != null && kind == RunnableKind.CRON_JOB ? runsOf(controller) : CronJobRuns.NONE;
        Set<String> shownRuns = runs.shown();
        Predicate<ObservedPod> belongs = pod -> switch (kind) {
            case POD -> pod.metadata().digest().equals(digest);
            case JOB ->
                controller != null
                        && pod.metadata()
                                .controllerUid()
                                .equals(controller.metadata().uid());
            case CRON_JOB -> shownRuns.contains(pod.metadata().controllerUid());
            default -> controller != null;
        };
        Map<String, ObservedPod> pods = new HashMap<>();
        Stream.concat(deletedObjects.podsOf(item.ref().id()), watched.stream())
                .filter(belongs)
                .forEach(pod -> pods.put(pod.metadata().uid(), pod));
        // Prefer the watch's version of a finished or deleted pod: one read cannot show whether it ended by itself.
        memory.finalPods.getOrDefault(digest, List.of()).stream()
                .filter(belongs)
                .forEach(read -> pods.merge(
                        read.metadata().uid(),
                        read,
                        (seen, live) -> seen.finished() || live.metadata().terminating() ? seen : live));
        return new StatusInputs(
                item,
                kind,
                existence(digest, kind),
                controller,
                List.copyOf(pods.values()),
                memory.finalPods.containsKey(digest),
                controller == null ? blocker : failedCreate(controller).orElse(blocker),
                controller != null && memory.isAheadOf(controller),
                controller != null && progressDeadlines.isExceeded(controller),
                runs);
    }

    private CronJobRuns runsOf(ObservedController cronJob) {
        List<ObservedController> jobs = cache.objectsOf(attempt).stream()
                .filter(object -> object.metadata()
                        .controllerUid()
                        .equals(cronJob.metadata().uid()))
                .filter(ObservedController.class::isInstance)
                .map(ObservedController.class::cast)
                .toList();
        return new CronJobRuns(jobs, deletedObjects.runsOf(cronJob));
    }

    private Existence existence(String digest, RunnableKind kind) {
        boolean created = memory.created.contains(digest);
        if (memory.vanished.contains(digest) && (kind.runsOnce() || !created)) {
            return kind.runsOnce() ? Existence.VANISHED : Existence.MISSING;
        }
        return created ? Existence.CREATED : Existence.NOT_CREATED;
    }

    /** A FailedCreate event is the only sign that a Job's or a StatefulSet's pods are being refused. */
    private Optional<StatusCause> failedCreate(ObservedController controller) {
        return cache.warningsAbout(controller.metadata().uid()).stream()
                .map(WarningEvent::cause)
                .filter(cause -> cause.reason().equals("FailedCreate"))
                .reduce((earlier, later) -> later);
    }
}
