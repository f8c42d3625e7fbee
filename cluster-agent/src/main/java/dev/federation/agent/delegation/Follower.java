package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.status.CronJobRuns;
import dev.federation.agent.status.Evidence;
import dev.federation.agent.status.Evidence.Existence;
import dev.federation.agent.status.Standing;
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

/** Follows one attempt's runnables, and remembers what the cluster forgets: outcomes, and deleted pods' exit codes. */
final class Follower {
    private final AttemptId attempt;
    private final Inventory inventory;
    private final History history;
    private final Stalls stalls;
    private final Map<String, Standing> outcomes = new HashMap<>();
    private final Departed departed = new Departed();

    /** Digests of the Pods and Jobs that were seen to run. */
    private final Set<String> started = new HashSet<>();

    private Set<String> ordered = Set.of();

    Follower(AttemptId attempt, Inventory inventory, History history, Stalls stalls) {
        this.attempt = attempt;
        this.inventory = inventory;
        this.history = history;
        this.stalls = stalls;
    }

    void seen(Seen object) {
        // A Deployment's ReplicaSets inherit its digest, and may outlive it.
        if (ordered.contains(object.metadata().digest())
                && object.metadata().controllerUid().isEmpty()) {
            history.created.add(object.metadata().digest());
        }
        if (object instanceof SeenPod pod && pod.runsOnce() && pod.bound()) {
            history.everBound.set(true);
        }
        if (object instanceof SeenController controller) {
            stalls.seen(controller, ordered.contains(controller.metadata().digest()) && !history.isAheadOf(controller));
        }
    }

    void departed(Seen object) {
        departed.add(object);
    }

    /** Follows these documents from now on. One that comes back after it was replaced starts afresh. */
    void follow(Set<String> digests) {
        Set<String> unchanged = new HashSet<>(ordered);
        unchanged.retainAll(digests);
        ordered = digests;
        history.keepOnly(unchanged);
        outcomes.keySet().retainAll(unchanged);
        started.retainAll(unchanged);
        departed.keepOnly(unchanged);
    }

    /** The standing of each runnable, in order. The hindrance is why objects are not being created. */
    Map<Delegation.Item, Standing> standings(Delegation delegation, @Nullable Cause hindrance) {
        Map<String, SeenController> controllers = new HashMap<>();
        Map<String, List<SeenPod>> pods = new HashMap<>();
        for (Seen object : inventory.objectsOf(attempt)) {
            if (object instanceof SeenController controller) {
                controllers.put(
                        controller.kind().named(controller.metadata().name()).id(), controller);
            } else if (object instanceof SeenPod pod) {
                pods.computeIfAbsent(pod.runnable(), id -> new ArrayList<>()).add(pod);
            }
        }
        Map<Delegation.Item, Standing> standings = new LinkedHashMap<>();
        for (Delegation.Item item : delegation.objects()) {
            RunnableKind.of(item.ref()).ifPresent(kind -> {
                String id = item.ref().id();
                Standing standing = outcomes.get(item.digest());
                if (standing == null) {
                    standing = Standing.of(
                            evidence(item, kind, controllers.get(id), pods.getOrDefault(id, List.of()), hindrance),
                            started.contains(item.digest()));
                }
                if (kind.runsOnce() && standing.status().state().started()) {
                    started.add(item.digest());
                }
                if (standing.status().state().finished()) {
                    outcomes.put(item.digest(), standing);
                }
                standings.put(item, standing);
            });
        }
        return standings;
    }

    private Evidence evidence(
            Delegation.Item item,
            RunnableKind kind,
            @Nullable SeenController named,
            List<SeenPod> watched,
            @Nullable Cause hindrance) {
        String digest = item.digest();
        // An earlier revision's Pod or Job is another run. Any other controller is the same one, about to be updated.
        SeenController controller =
                named != null && kind.runsOnce() && !named.metadata().digest().equals(digest) ? null : named;
        CronJobRuns runs = controller != null && kind == RunnableKind.CRON_JOB ? runsOf(controller) : CronJobRuns.NONE;
        Set<String> shownRuns = runs.shown();
        Predicate<SeenPod> belongs = pod -> switch (kind) {
            case POD -> pod.metadata().digest().equals(digest);
            case JOB ->
                controller != null
                        && pod.metadata()
                                .controllerUid()
                                .equals(controller.metadata().uid());
            case CRON_JOB -> shownRuns.contains(pod.metadata().controllerUid());
            default -> controller != null;
        };
        Map<String, SeenPod> pods = new HashMap<>();
        Stream.concat(departed.podsOf(item.ref().id()), watched.stream())
                .filter(belongs)
                .forEach(pod -> pods.put(pod.metadata().uid(), pod));
        // Of a deleted pod, the watch knows better than one read whether it had ended by itself.
        history.finalPods.getOrDefault(digest, List.of()).stream()
                .filter(belongs)
                .forEach(read -> pods.merge(
                        read.metadata().uid(),
                        read,
                        (seen, live) -> seen.finished() || live.metadata().terminating() ? seen : live));
        return new Evidence(
                item,
                kind,
                existence(digest, kind),
                controller,
                List.copyOf(pods.values()),
                history.finalPods.containsKey(digest),
                controller == null ? hindrance : failedCreate(controller).orElse(hindrance),
                controller != null && history.isAheadOf(controller),
                controller != null && stalls.counts(controller),
                runs);
    }

    private CronJobRuns runsOf(SeenController cronJob) {
        List<SeenController> jobs = inventory.objectsOf(attempt).stream()
                .filter(object -> object.metadata()
                        .controllerUid()
                        .equals(cronJob.metadata().uid()))
                .filter(SeenController.class::isInstance)
                .map(SeenController.class::cast)
                .toList();
        return new CronJobRuns(jobs, departed.runsOf(cronJob));
    }

    private Existence existence(String digest, RunnableKind kind) {
        boolean created = history.created.contains(digest);
        if (history.vanished.contains(digest) && (kind.runsOnce() || !created)) {
            return kind.runsOnce() ? Existence.VANISHED : Existence.MISSING;
        }
        return created ? Existence.CREATED : Existence.NOT_CREATED;
    }

    /** The only sign that a Job's or a StatefulSet's pods are being refused. */
    private Optional<Cause> failedCreate(SeenController controller) {
        return inventory.warningsAbout(controller.metadata().uid()).stream()
                .map(Warning::cause)
                .filter(cause -> cause.reason().equals("FailedCreate"))
                .reduce((earlier, later) -> later);
    }
}
