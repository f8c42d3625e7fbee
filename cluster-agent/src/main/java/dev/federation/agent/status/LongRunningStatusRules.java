package dev.federation.agent.status;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Computes the status of a controller that never finishes: any runnable except a Pod or a Job. */
final class LongRunningStatusRules {
    private static final Pattern ORDINAL = Pattern.compile("-(\\d{1,9})$");

    private LongRunningStatusRules() {}

    static ComputedStatus of(StatusInputs inputs, ObservedController controller) {
        int replicas =
                inputs.kind().holdsRoom() ? controller.spec().path("replicas").intValue(1) : 0;
        if (inputs.outdated()
                || !controller.metadata().digest().equals(inputs.item().digest())) {
            // The watch still shows an earlier revision. If the update was made, ask for its pods too, so that the
            // server does not give their room away meanwhile.
            boolean updated = inputs.existence() == StatusInputs.Existence.CREATED;
            int asked = updated || inputs.existence() == StatusInputs.Existence.MISSING
                    ? RunnableProgress.initialPods(inputs.kind(), inputs.item().document())
                    : 0;
            ComputedStatus stale =
                    ComputedStatus.underway(inputs, Math.max(replicas, asked), Start.WAITING, inputs.blocker());
            return new ComputedStatus(stale.state(), stale.wantedPods(), stale.start(), stale.cause(), null, updated);
        }
        Start start = start(inputs, controller, replicas);
        if (isRolledOut(inputs, controller, replicas)) {
            StatusCause lastRun = controller.kind() == RunnableKind.CRON_JOB
                    ? inputs.runs().failure(inputs, controller).orElse(null)
                    : null;
            return new ComputedStatus(State.AVAILABLE, replicas, start, lastRun, null, false);
        }
        int expected = Math.max(replicas, controller.count("desiredNumberScheduled"));
        StatusCause cause = StatusCause.ofCondition(controller.status(), "ReplicaFailure", true)
                .or(() -> Optional.ofNullable(
                        ComputedStatus.waitingFor(inputs, expected, pod -> !isOutdated(pod, inputs, controller))))
                .or(() -> stuckPod(inputs, controller))
                .or(() -> whyNotReplacing(inputs, controller, expected))
                .orElse(null);
        if (inputs.stalled() && controller.observed()) {
            String waiting = cause == null
                    ? inputs.countLive(pod -> !pod.ready()) + " of its pods are not ready"
                    : cause.reason() + (cause.message().isEmpty() ? "" : ": " + cause.message());
            cause = new StatusCause(
                    "ProgressDeadlineExceeded",
                    inputs.item().ref() + " has made no progress for " + controller.progressDeadlineSeconds() + "s: "
                            + waiting);
        }
        return ComputedStatus.underway(inputs, replicas, start, cause);
    }

    /** Whether the pod has an earlier template, so that its problem is not the present revision's. */
    private static boolean isOutdated(ObservedPod pod, StatusInputs inputs, ObservedController controller) {
        return switch (controller.kind()) {
            case STATEFUL_SET ->
                !controller.observed()
                        || (!pod.revision().isEmpty()
                                && !pod.revision()
                                        .equals(controller
                                                .status()
                                                .path("updateRevision")
                                                .stringValue(""))
                                && ordinal(pod)
                                                - controller
                                                        .spec()
                                                        .at("/ordinals/start")
                                                        .intValue(0)
                                        >= partition(controller));
            case REPLICA_SET ->
                !pod.metadata().template().equals(controller.metadata().template());
            case DAEMON_SET -> replacesOnDelete(controller) && updated(inputs, controller) == 0;
            default -> false;
        };
    }

    /**
     * A StatefulSet that starts its pods in order replaces none while one is not ready. So a pod that a bad revision
     * left stuck outlasts the rollback or the fix.
     */
    private static Optional<StatusCause> stuckPod(StatusInputs inputs, ObservedController controller) {
        if (controller.kind() != RunnableKind.STATEFUL_SET
                || !controller.observed()
                || (!startsInOrder(controller) && !replacesOnDelete(controller))) {
            return Optional.empty();
        }
        return inputs.pods().stream()
                .filter(pod ->
                        !pod.ready() && !pod.finished() && !pod.metadata().terminating())
                .filter(pod -> isOutdated(pod, inputs, controller))
                .min(Comparator.comparingInt(LongRunningStatusRules::ordinal))
                .map(ObservedPod::metadata)
                .map(pod -> new StatusCause(
                        "PodsOutdated",
                        "pod " + pod.name() + " is of an earlier revision and is not ready, so "
                                + inputs.item().ref() + " does not replace it. Delete it in the member cluster: "
                                + "kubectl delete pod " + pod.name() + " -n " + pod.namespace()));
    }

    private static int ordinal(ObservedPod pod) {
        Matcher suffix = ORDINAL.matcher(pod.metadata().name());
        return suffix.find() ? Integer.parseInt(suffix.group(1)) : 0;
    }

    private static int partition(ObservedController controller) {
        return controller.spec().at("/updateStrategy/rollingUpdate/partition").intValue(0);
    }

    private static boolean startsInOrder(ObservedController controller) {
        return controller.kind() == RunnableKind.STATEFUL_SET
                && !controller
                        .spec()
                        .path("podManagementPolicy")
                        .stringValue("")
                        .equals("Parallel");
    }

    private static boolean replacesOnDelete(ObservedController controller) {
        return controller.spec().at("/updateStrategy/type").stringValue("").equals("OnDelete");
    }

    /** Why the controller will not replace its outdated pods by itself. */
    private static Optional<StatusCause> whyNotReplacing(
            StatusInputs inputs, ObservedController controller, int expected) {
        ObjectRef ref = inputs.item().ref();
        if (controller.spec().path("paused").booleanValue(false)) {
            return Optional.of(new StatusCause("DeploymentPaused", ref + " is paused"));
        }
        boolean byHand = controller.kind() == RunnableKind.REPLICA_SET || replacesOnDelete(controller);
        int live = inputs.countLive(pod -> true);
        return byHand && controller.observed() && live >= expected && updated(inputs, controller) < expected
                ? Optional.of(
                        new StatusCause("PodsOutdated", ref + " replaces its earlier pods only when they are deleted"))
                : Optional.empty();
    }

    private static Start start(StatusInputs inputs, ObservedController controller, int replicas) {
        if (!inputs.kind().holdsRoom()) {
            return Start.BOUND;
        }
        if (controller.spec().path("paused").booleanValue(false)
                && inputs.pods().isEmpty()) {
            return Start.HELD;
        }
        boolean oneByOne = startsInOrder(controller);
        return ComputedStatus.start(
                inputs, oneByOne ? Math.min(replicas, controller.count("availableReplicas") + 1) : replicas);
    }

    private static boolean isRolledOut(StatusInputs inputs, ObservedController controller, int replicas) {
        if (controller.metadata().terminating()) {
            return false;
        }
        if (controller.kind() == RunnableKind.CRON_JOB) {
            return true;
        }
        if (!controller.observed()) {
            return false;
        }
        int updated = updated(inputs, controller);
        if (controller.kind() == RunnableKind.DAEMON_SET) {
            return Math.min(updated, controller.count("numberAvailable")) >= controller.count("desiredNumberScheduled");
        }
        // The total must match exactly, or a surplus pod would be counted in place of a missing one.
        return controller.count("replicas") == replicas
                && controller.count("availableReplicas") >= replicas
                && (controller.kind() != RunnableKind.REPLICA_SET || inputs.countLive(ObservedPod::ready) >= replicas)
                && updated >= replicas - partition(controller);
    }

    /** How many of the controller's pods have its present template. */
    private static int updated(StatusInputs inputs, ObservedController controller) {
        return switch (controller.kind()) {
            case REPLICA_SET ->
                inputs.countLive(pod ->
                        pod.metadata().template().equals(controller.metadata().template()));
            case DAEMON_SET -> controller.count("updatedNumberScheduled");
            default -> controller.count("updatedReplicas");
        };
    }
}
