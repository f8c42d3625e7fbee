package dev.federation.agent.cache;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What ended a pod, or is ending it. The phase does not say: an evicted pod becomes {@code Succeeded} if its containers
 * exit with 0 on SIGTERM.
 *
 * @param disruption null unless something else ended the pod, or is ending it
 * @param deletedAt when its deletion was asked for, if that is what ends it
 */
public record PodTermination(
        Kind kind,
        @Nullable StatusCause disruption,
        @Nullable Instant deletedAt) {
    public static final String VANISHED = "Vanished";
    private static final String EVICTED = "Evicted";
    private static final String PREEMPTED = "Preempted";

    /** The reasons that a kubelet gives for a container that it can no longer find, as after a reboot. */
    private static final Set<String> LOST_CONTAINER = Set.of("ContainerStatusUnknown", "Unknown");

    /** Once it has stopped a pod, the kubelet deletes it again, which can move its deletionTimestamp to that moment. */
    private static final Duration FINAL_DELETE_LAG = Duration.ofSeconds(1);

    public enum Kind {
        /** Nothing is ending it. */
        NONE,
        /**
         * It has the condition DisruptionTarget and is still running. The deletion that should follow may never come.
         */
        TARGETED,
        /** Its containers ended by themselves. */
        OWN_END,
        /** It was deleted before its containers had ended. */
        DELETED,
        /** Its kubelet ended it, or it was lost with its node. */
        BY_NODE,
        /** It was not deleted, but it ended soon after it got the condition DisruptionTarget. */
        ENDED_AS_TARGET
    }

    /** What this one version of the pod shows. {@link #after} adds what earlier versions showed. */
    static PodTermination of(JsonNode pod) {
        JsonNode status = pod.path("status");
        boolean finished =
                List.of("Succeeded", "Failed").contains(status.path("phase").stringValue(""));
        Optional<StatusCause> target = StatusCause.ofCondition(status, "DisruptionTarget", true);
        Optional<StatusCause> byNode = finished ? byNode(pod, target) : Optional.empty();
        if (byNode.isPresent()) {
            return new PodTermination(Kind.BY_NODE, byNode.get(), null);
        }
        boolean ended = finished || containersSucceeded(pod);
        if (pod.path("metadata").hasNonNull("deletionTimestamp")) {
            return deleted(pod, ended, target);
        }
        if (finished && target.isPresent() && endedSoonAfterTargeted(pod)) {
            return new PodTermination(Kind.ENDED_AS_TARGET, describe(pod, target.get()), null);
        }
        if (finished && !status.hasNonNull("reason") && hasLostContainer(pod)) {
            return new PodTermination(Kind.BY_NODE, cause(VANISHED, pod, "lost a container on its node", ""), null);
        }
        return new PodTermination(ended ? Kind.OWN_END : target.isPresent() ? Kind.TARGETED : Kind.NONE, null, null);
    }

    /**
     * Combines this with the previous version of the pod. The order in which the watch showed them is more reliable
     * than their timestamps, which come from two clocks.
     */
    PodTermination after(PodTermination earlier) {
        if (earlier.disruption != null) {
            return earlier;
        }
        // BY_NODE wins: a kubelet may report the containers' exits first, and only then that it caused them.
        boolean ownEnd = kind != Kind.BY_NODE
                && (earlier.kind == Kind.OWN_END || (earlier.kind == Kind.TARGETED && kind == Kind.ENDED_AS_TARGET));
        return ownEnd ? new PodTermination(Kind.OWN_END, null, null) : this;
    }

    /** Whether the pod was deleted with no reason given, possibly by its own Job. */
    public boolean plainDelete() {
        return kind == Kind.DELETED && disruption != null && disruption.reason().equals(VANISHED);
    }

    private static PodTermination deleted(JsonNode pod, boolean ended, Optional<StatusCause> target) {
        long graceSeconds = pod.at("/metadata/deletionGracePeriodSeconds").longValue(0);
        Optional<Instant> deletedAt =
                KubeTimestamps.of(pod.at("/metadata/deletionTimestamp")).map(due -> due.minusSeconds(graceSeconds));
        Optional<Instant> disturbedAt = KubeTimestamps.ofCondition(pod.path("status"), "DisruptionTarget")
                .or(() -> deletedAt.map(at -> at.minus(FINAL_DELETE_LAG)));
        // The API server gives a pod that has finished no grace period.
        boolean endedBefore = ended
                && graceSeconds == 0
                && endOfContainers(pod)
                        .flatMap(end -> disturbedAt.map(end::isBefore))
                        .orElse(pod.path("status").hasNonNull("reason"));
        if (endedBefore) {
            return new PodTermination(Kind.OWN_END, null, null);
        }
        StatusCause cause = target.map(condition -> describe(pod, condition))
                .orElseGet(() -> cause(VANISHED, pod, "was deleted from the cluster before it finished", ""));
        return new PodTermination(Kind.DELETED, cause, deletedAt.orElse(null));
    }

    private static Optional<StatusCause> byNode(JsonNode pod, Optional<StatusCause> target) {
        StatusCause given = StatusCause.of(pod.path("status"));
        return switch (given.reason()) {
            case "Evicted" -> Optional.of(cause(EVICTED, pod, "was evicted by " + kubelet(pod), given.message()));
            case "Preempting" ->
                Optional.of(cause(PREEMPTED, pod, "was preempted by " + kubelet(pod), given.message()));
            case "Terminated", "NodeShutdown" ->
                Optional.of(cause(EVICTED, pod, "was stopped by " + kubelet(pod), given.message()));
            case "DeadlineExceeded" -> Optional.of(given);
            default ->
                target.filter(condition -> Set.of("TerminationByKubelet", "DeletionByPodGC")
                                .contains(condition.reason()))
                        .map(condition -> describe(pod, condition));
        };
    }

    private static StatusCause describe(JsonNode pod, StatusCause target) {
        String message = target.message();
        return switch (target.reason()) {
            case "PreemptionByScheduler" -> cause(PREEMPTED, pod, "was preempted by the cluster's scheduler", message);
            case "EvictionByEvictionAPI" ->
                cause(EVICTED, pod, "was evicted through the Eviction API, as in a node drain", message);
            case "DeletionByTaintManager" -> cause(EVICTED, pod, "was evicted by the taint manager", message);
            case "DeletionByPodGC" -> cause(EVICTED, pod, "was removed by the pod garbage collector", message);
            case "TerminationByKubelet" -> cause(EVICTED, pod, "was stopped by " + kubelet(pod), message);
            default -> cause(EVICTED, pod, "was evicted (" + target.reason() + ")", message);
        };
    }

    private static StatusCause cause(String reason, JsonNode pod, String what, String detail) {
        String name = pod.at("/metadata/name").stringValue("");
        return new StatusCause(reason, "pod " + name + " " + what + (detail.isBlank() ? "" : ": " + detail.strip()));
    }

    private static String kubelet(JsonNode pod) {
        return "the kubelet of node " + pod.at("/spec/nodeName").stringValue("");
    }

    /**
     * A pod that ran on for more than its grace period after DisruptionTarget was set was not stopped for that reason.
     */
    private static boolean endedSoonAfterTargeted(JsonNode pod) {
        long graceSeconds = pod.at("/spec/terminationGracePeriodSeconds").longValue(30);
        return KubeTimestamps.ofCondition(pod.path("status"), "DisruptionTarget")
                .flatMap(targeted -> endOfContainers(pod).map(end -> Duration.between(targeted, end)))
                .map(outlived -> outlived.toSeconds() <= graceSeconds)
                .orElse(true);
    }

    /** Whether all main containers exited with 0 for good. The phase stays {@code Running} while sidecars stop. */
    private static boolean containersSucceeded(JsonNode pod) {
        JsonNode containers = pod.at("/status/containerStatuses");
        return !pod.at("/spec/restartPolicy").stringValue("Always").equals("Always")
                && !containers.isEmpty()
                && containers
                        .valueStream()
                        .allMatch(container ->
                                container.at("/state/terminated/exitCode").intValue(-1) == 0);
    }

    private static boolean hasLostContainer(JsonNode pod) {
        return pod.at("/status/containerStatuses")
                .valueStream()
                .anyMatch(container -> LOST_CONTAINER.contains(
                        container.at("/state/terminated/reason").stringValue("")));
    }

    /** When the last container ended. Init containers include sidecars, so they count only if no other has ended. */
    private static Optional<Instant> endOfContainers(JsonNode pod) {
        return lastEnd(pod.at("/status/containerStatuses")).or(() -> lastEnd(pod.at("/status/initContainerStatuses")));
    }

    private static Optional<Instant> lastEnd(JsonNode containers) {
        return containers
                .valueStream()
                .flatMap(container -> KubeTimestamps.of(container.at("/state/terminated/finishedAt")).stream())
                .max(Comparator.naturalOrder());
    }
}
