package dev.federation.agent.inventory;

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
 * @param trouble what keeps it from running, or why its kubelet ended it
 * @param revision for a StatefulSet's pod, that of the template it was made from
 */
public record SeenPod(
        Metadata metadata,
        String runnable,
        @Nullable String node,
        String phase,
        boolean ready,
        List<String> gates,
        @Nullable String nominatedNode,
        @Nullable Exit exit,
        @Nullable Cause trouble,
        List<SeenContainer> containers,
        String revision,
        PodTermination termination)
        implements Seen {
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

    public static SeenPod of(JsonNode pod) {
        JsonNode status = pod.path("status");
        String node = pod.at("/spec/nodeName").stringValue("");
        return new SeenPod(
                Metadata.of(pod),
                pod.at("/metadata/annotations").path(Marks.RUNNABLE).stringValue(""),
                node.isEmpty() ? null : node,
                status.path("phase").stringValue("Pending"),
                Cause.ofCondition(status, "Ready", true).isPresent(),
                pod.at("/spec/schedulingGates")
                        .valueStream()
                        .map(gate -> gate.path("name").stringValue(""))
                        .toList(),
                status.path("nominatedNodeName").stringValue(null),
                exit(pod),
                trouble(pod.at("/metadata/name").stringValue(""), status, node.isEmpty()),
                SeenContainer.allOf(status),
                pod.at("/metadata/labels/controller-revision-hash").stringValue(""),
                PodTermination.of(pod));
    }

    /** This version, with what an earlier one of the same pod has shown about its end. */
    SeenPod after(SeenPod earlier) {
        return with(phase, termination.after(earlier.termination));
    }

    /** Once it has left the cluster, it has failed unless it had finished. */
    public SeenPod gone() {
        return finished() ? this : with("Failed", termination);
    }

    /** For a pod that its own controller has stopped. */
    public SeenPod undisrupted() {
        return with(phase, new PodTermination(PodTermination.Kind.OWN_END, null, null));
    }

    /** What ended it from outside, or is ending it. */
    public @Nullable Cause disruption() {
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
        return !bound() && trouble != null && trouble.reason().equals("Unschedulable");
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

    private SeenPod with(String newPhase, PodTermination end) {
        return new SeenPod(
                metadata,
                runnable,
                node,
                newPhase,
                ready,
                gates,
                nominatedNode,
                exit,
                trouble,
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
                .map(SeenPod::lastExit)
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

    private static @Nullable Cause trouble(String pod, JsonNode status, boolean unbound) {
        if (status.hasNonNull("reason")) {
            return Cause.of(status);
        }
        if (unbound) {
            return Cause.ofCondition(status, "PodScheduled", false).orElse(null);
        }
        return containers(status)
                .flatMap(container -> trouble(pod, container).stream())
                .findFirst()
                .orElse(null);
    }

    /** A crash loop's own message says only how long it backs off. */
    private static Optional<Cause> trouble(String pod, JsonNode container) {
        Cause wait = Cause.of(container.at("/state/waiting"));
        Exit exit = lastExit(container);
        if (wait.reason().isEmpty() || ORDINARY_WAITS.contains(wait.reason())) {
            return container.path("state").has("terminated") && exit.outOfMemory() && exit.code() != 0
                    ? Optional.of(new Cause(exit.reason(), exit.describe(pod)))
                    : Optional.empty();
        }
        return Optional.of(
                exit.code() == 0
                        ? wait
                        : new Cause(
                                wait.reason(),
                                exit.describe(pod) + (wait.message().isEmpty() ? "" : "; " + wait.message())));
    }

    private static Stream<JsonNode> containers(JsonNode status) {
        return Stream.concat(
                status.path("initContainerStatuses").valueStream(),
                status.path("containerStatuses").valueStream());
    }
}
