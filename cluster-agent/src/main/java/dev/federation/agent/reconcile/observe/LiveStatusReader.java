package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Asks the API server what the watches leave open: whether a runnable is really gone, and how a Job's pods ended. */
public final class LiveStatusReader {
    private LiveStatusReader() {}

    /** Returns whether a controller is missing or differs, and so must be put back. */
    public static boolean run(ReconcilePass pass, List<Delegation.Item> items) {
        boolean needsRepair = false;
        for (Delegation.Item item : items) {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            Optional<ObjectNode> live = pass.cluster()
                    .runnable(kind, pass.namespace(), item.ref().name(), pass.attempt())
                    .filter(object -> ObservedMetadata.of(object).digest().equals(item.digest()));
            if (live.isEmpty()) {
                pass.memory().vanished.add(item.digest());
                if (!kind.runsOnce()) {
                    pass.memory().created.remove(item.digest());
                    needsRepair = true;
                }
            } else if (kind == RunnableKind.JOB) {
                ObservedController job = ObservedController.of(kind, live.get());
                if (job.finished()) {
                    pass.memory().finalPods.put(item.digest(), finalPods(pass, item, job));
                }
            }
        }
        return needsRepair;
    }

    private static List<ObservedPod> finalPods(ReconcilePass pass, Delegation.Item item, ObservedController job) {
        List<ObservedPod> pods = new ArrayList<>(pass.pods().stream()
                .filter(pod -> pod.finished()
                        && pod.metadata().controllerUid().equals(job.metadata().uid()))
                .toList());
        long succeeded =
                pods.stream().filter(pod -> pod.phase().equals("Succeeded")).count();
        // Skipped with a podFailurePolicy: it may ignore a stopped pod, and then the Job's counts cannot show whether
        // that pod was counted as a success.
        if (succeeded < job.count("succeeded") && !job.spec().has("podFailurePolicy")) {
            Set<String> present = pods.stream().map(pod -> pod.metadata().uid()).collect(Collectors.toSet());
            KilledPodFinder.of(pass, item, job).stream()
                    .filter(pod -> !present.contains(pod.metadata().uid()))
                    .forEach(pods::add);
        }
        return List.copyOf(pods);
    }
}
