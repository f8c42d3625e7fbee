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
 * @param runnable as {@link ObjectRef#id()}
 * @param exit the failed container that ended last, if any has failed
 * @param problem what keeps it from running, or why its kubelet ended it
 * @param revision for a StatefulSet's pod, that of the template it was made from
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
     * A container's end.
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

    /** This version, with what an earlier one of the same pod has shown about its end. */
    ObservedPod after(ObservedPod earlier) {
        return with(phase, termination.after(earlier.termination));
    }

    /** Once it has left the cluster, it has failed unless it had finished. */
    public ObservedPod gone() {
        return finished() ? this : with("Failed", termination);
    }

    /** For a pod that its own controller has stopped. */
    public ObservedPod undisrupted() {
        return with(phase, new PodTermination(PodTermination.Kind.OWN_END, null, null));
    }

    /** What ended it from outside, or is ending it. */
    public @Nullable StatusCause disruption() {
        return termination.disruption();
    }

    /** When it was deleted, or else when its last container failed. In RFC 3339 and UTC; empty if neither is known. */
    public String endedAt() {
        Instant deletedAt = termination.deletedAt();
        return deletedAt != null ? deletedAt.toString() : exit == null ? "" : exit.finishedAt();
    }

    public boolean bound() {
        return node != null;
    }

    /** Whether a gate other than ours holds it back. */
    public boolean gated() {
        return gates.stream().anyMatch(gate -> !gate.equals(Marks.HANDOVER));
    }

    public boolean awaitsHandover() {
        return gates.contains(Marks.HANDOVER);
    }

    /** Whether the scheduler has tried it, and found no node. */
    public boolean unschedulable() {
        return !bound() && problem != null && problem.reason().equals("Unschedulable");
    }

    /** Whether it ran to its own end, and that was a success. */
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

    /** A sidecar is killed when the others are done, so its code decides nothing. */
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

    /** A crash loop's own message says only how long it backs off. */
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
