package dev.federation.agent.cache;

import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A pod of one of the federation's runnables.
 *
 * @param runnable the runnable's {@link ObjectRef#id()}
 * @param exit the failed container that ended last, if any has failed
 * @param problem what keeps the pod from running, or why its kubelet ended it
 * @param revision for a StatefulSet's pod, the revision of the template that it was made from
 */
public record ObservedPod(
        ObservedMetadata metadata,
        String runnable,
        @Nullable String node,
        String phase,
        boolean ready,
        List<String> gates,
        @Nullable String nominatedNode,
        @Nullable Exit exit,
        @Nullable StatusCause problem,
        List<ObservedContainer> containers,
        String revision,
        PodTermination termination)
        implements ObservedObject {
    private static final Set<String> ORDINARY_WAITS = Set.of("ContainerCreating", "PodInitializing");

    /**
     * How a container ended.
     *
     * @param finishedAt in RFC 3339 and UTC, so that text order is time order
     */
    public record Exit(String container, int code, String reason, String finishedAt) {
        public static final String OUT_OF_MEMORY = "OOMKilled";

        public boolean outOfMemory() {
            return reason.equals(OUT_OF_MEMORY);
        }

        public String describe(String pod) {
            boolean telling = !reason.isEmpty() && !reason.equals("Error");
            return "container " + container + " of pod " + pod + " exited with " + code
                    + (telling ? " (" + reason + ")" : "");
        }
    }

    public static ObservedPod of(JsonNode pod) {
        JsonNode status = pod.path("status");
        String node = pod.at("/spec/nodeName").stringValue("");
        return new ObservedPod(
                ObservedMetadata.of(pod),
                pod.at("/metadata/annotations").path(Marks.RUNNABLE).stringValue(""),
                node.isEmpty() ? null : node,
                status.path("phase").stringValue("Pending"),
                StatusCause.ofCondition(status, "Ready", true).isPresent(),
                pod.at("/spec/schedulingGates")
                        .valueStream()
                        .map(gate -> gate.path("name").stringValue(""))
                        .toList(),
                status.path("nominatedNodeName").stringValue(null),
                exit(pod),
                problem(pod.at("/metadata/name").stringValue(""), status, node.isEmpty()),
                ObservedContainer.allOf(status),
                pod.at("/metadata/labels/controller-revision-hash").stringValue(""),
                PodTermination.of(pod));
    }

    /** This version of the pod, combined with what an earlier version showed about how it ended. */
    ObservedPod after(ObservedPod earlier) {
        return with(phase, termination.after(earlier.termination));
    }

    /** The pod once it has been deleted. If it had not finished, it counts as failed. */
    public ObservedPod gone() {
        return finished() ? this : with("Failed", termination);
    }

    /** The pod without its disruption. Used when its own controller stopped it, which is no fault. */
    public ObservedPod undisrupted() {
        return with(phase, new PodTermination(PodTermination.Kind.OWN_END, null, null));
    }

    /** What ended the pod from outside, or is ending it, such as an eviction. */
    public @Nullable StatusCause disruption() {
        return termination.disruption();
    }

    /**
     * When the pod was deleted, or else when its last container failed. In RFC 3339 and UTC; empty if neither is known.
     */
    public String endedAt() {
        Instant deletedAt = termination.deletedAt();
        return deletedAt != null ? deletedAt.toString() : exit == null ? "" : exit.finishedAt();
    }

    public boolean bound() {
        return node != null;
    }

    /** Whether the pod has a scheduling gate other than ours. */
    public boolean gated() {
        return gates.stream().anyMatch(gate -> !gate.equals(Marks.HANDOVER));
    }

    public boolean awaitsHandover() {
        return gates.contains(Marks.HANDOVER);
    }

    /** Whether the scheduler has tried the pod and found no node. */
    public boolean unschedulable() {
        return !bound() && problem != null && problem.reason().equals("Unschedulable");
    }

    /** Whether the pod succeeded by itself. A pod that was evicted and exited with 0 has not. */
    public boolean succeeded() {
        return phase.equals("Succeeded") && disruption() == null;
    }

    public boolean failed() {
        return finished() && !succeeded();
    }

    public boolean finished() {
        return phase.equals("Succeeded") || phase.equals("Failed");
    }

    /** Whether it is a bare Pod or a Job's pod. */
    public boolean runsOnce() {
        return isOf(RunnableKind.POD) || isOf(RunnableKind.JOB);
    }

    public boolean isOf(RunnableKind kind) {
        return runnable.startsWith(kind.named("").id());
    }

    private ObservedPod with(String newPhase, PodTermination end) {
        return new ObservedPod(
                metadata,
                runnable,
                node,
                newPhase,
                ready,
                gates,
                nominatedNode,
                exit,
                problem,
                containers,
                revision,
                end);
    }

    /** The failed container that ended last. Sidecars are ignored, since they are killed when the others are done. */
    private static @Nullable Exit exit(JsonNode pod) {
        Set<String> sidecars = pod.at("/spec/initContainers")
                .valueStream()
                .filter(container ->
                        container.path("restartPolicy").stringValue("").equals("Always"))
                .map(container -> container.path("name").stringValue(""))
                .collect(Collectors.toSet());
        return containers(pod.path("status"))
                .map(ObservedPod::lastExit)
                .filter(exit -> exit.code() != 0 && !sidecars.contains(exit.container()))
                .max(Comparator.comparing(Exit::finishedAt))
                .orElse(null);
    }

    private static Exit lastExit(JsonNode container) {
        JsonNode end = container
                .at(container.path("state").has("terminated") ? "/state" : "/lastState")
                .path("terminated");
        return new Exit(
                container.path("name").stringValue(""),
                end.path("exitCode").intValue(0),
                end.path("reason").stringValue("Error"),
                end.path("finishedAt").stringValue(""));
    }

    private static @Nullable StatusCause problem(String pod, JsonNode status, boolean unbound) {
        if (status.hasNonNull("reason")) {
            return StatusCause.of(status);
        }
        if (unbound) {
            return StatusCause.ofCondition(status, "PodScheduled", false).orElse(null);
        }
        return containers(status)
                .flatMap(container -> problem(pod, container).stream())
                .findFirst()
                .orElse(null);
    }

    /** Adds the container's last exit, because the message of a crash loop says only how long it backs off. */
    private static Optional<StatusCause> problem(String pod, JsonNode container) {
        StatusCause wait = StatusCause.of(container.at("/state/waiting"));
        Exit exit = lastExit(container);
        if (wait.reason().isEmpty() || ORDINARY_WAITS.contains(wait.reason())) {
            return container.path("state").has("terminated") && exit.outOfMemory() && exit.code() != 0
                    ? Optional.of(new StatusCause(exit.reason(), exit.describe(pod)))
                    : Optional.empty();
        }
        return Optional.of(
                exit.code() == 0
                        ? wait
                        : new StatusCause(
                                wait.reason(),
                                exit.describe(pod) + (wait.message().isEmpty() ? "" : "; " + wait.message())));
    }

    private static Stream<JsonNode> containers(JsonNode status) {
        return Stream.concat(
                status.path("initContainerStatuses").valueStream(),
                status.path("containerStatuses").valueStream());
    }
}
