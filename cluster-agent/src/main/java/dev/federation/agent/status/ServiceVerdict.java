package dev.federation.agent.status;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges a controller that never finishes. */
final class ServiceVerdict {
    private static final Pattern ORDINAL = Pattern.compile("-(\\d{1,9})$");

    private ServiceVerdict() {}

    static Verdict of(Evidence evidence, SeenController controller) {
        int replicas =
                evidence.kind().holdsRoom() ? controller.spec().path("replicas").intValue(1) : 0;
        if (evidence.outdated()
                || !controller.metadata().digest().equals(evidence.item().digest())) {
            // An earlier revision shows. If the update is made, its room must not be given away meanwhile.
            boolean updated = evidence.existence() == Evidence.Existence.CREATED;
            int asked = updated || evidence.existence() == Evidence.Existence.MISSING
                    ? Standing.askedPods(evidence.kind(), evidence.item().document())
                    : 0;
            Verdict stale = Verdict.underway(evidence, Math.max(replicas, asked), Start.WAITING, evidence.hindrance());
            return new Verdict(stale.state(), stale.wantedPods(), stale.start(), stale.cause(), null, updated);
        }
        Start start = start(evidence, controller, replicas);
        if (isRolledOut(evidence, controller, replicas)) {
            Cause lastRun = controller.kind() == RunnableKind.CRON_JOB
                    ? evidence.runs().failure(evidence, controller).orElse(null)
                    : null;
            return new Verdict(State.AVAILABLE, replicas, start, lastRun, null, false);
        }
        int expected = Math.max(replicas, controller.count("desiredNumberScheduled"));
        Cause cause = Cause.ofCondition(controller.status(), "ReplicaFailure", true)
                .or(() -> Optional.ofNullable(
                        Verdict.waitingFor(evidence, expected, pod -> !isOutdated(pod, evidence, controller))))
                .or(() -> stuckPod(evidence, controller))
                .or(() -> heldBack(evidence, controller, expected))
                .orElse(null);
        if (evidence.stalled() && controller.observed()) {
            String waiting = cause == null
                    ? evidence.countLive(pod -> !pod.ready()) + " of its pods are not ready"
                    : cause.reason() + (cause.message().isEmpty() ? "" : ": " + cause.message());
            cause = new Cause(
                    "ProgressDeadlineExceeded",
                    evidence.item().ref() + " has made no progress for " + controller.progressDeadlineSeconds() + "s: "
                            + waiting);
        }
        return Verdict.underway(evidence, replicas, start, cause);
    }

    /** Whether it is of an earlier template, so that its trouble is not the present revision's. */
    private static boolean isOutdated(SeenPod pod, Evidence evidence, SeenController controller) {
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
            case DAEMON_SET -> replacesOnDelete(controller) && updated(evidence, controller) == 0;
            default -> false;
        };
    }

    /**
     * A StatefulSet that starts its pods in order replaces none while one is not ready. So a pod that a bad revision
     * left stuck outlasts the rollback or the fix.
     */
    private static Optional<Cause> stuckPod(Evidence evidence, SeenController controller) {
        if (controller.kind() != RunnableKind.STATEFUL_SET
                || !controller.observed()
                || (!startsInOrder(controller) && !replacesOnDelete(controller))) {
            return Optional.empty();
        }
        return evidence.pods().stream()
                .filter(pod ->
                        !pod.ready() && !pod.finished() && !pod.metadata().terminating())
                .filter(pod -> isOutdated(pod, evidence, controller))
                .min(Comparator.comparingInt(ServiceVerdict::ordinal))
                .map(SeenPod::metadata)
                .map(pod -> new Cause(
                        "PodsOutdated",
                        "pod " + pod.name() + " is of an earlier revision and is not ready, so "
                                + evidence.item().ref() + " does not replace it. Delete it in the member cluster: "
                                + "kubectl delete pod " + pod.name() + " -n " + pod.namespace()));
    }

    private static int ordinal(SeenPod pod) {
        Matcher suffix = ORDINAL.matcher(pod.metadata().name());
        return suffix.find() ? Integer.parseInt(suffix.group(1)) : 0;
    }

    private static int partition(SeenController controller) {
        return controller.spec().at("/updateStrategy/rollingUpdate/partition").intValue(0);
    }

    private static boolean startsInOrder(SeenController controller) {
        return controller.kind() == RunnableKind.STATEFUL_SET
                && !controller
                        .spec()
                        .path("podManagementPolicy")
                        .stringValue("")
                        .equals("Parallel");
    }

    private static boolean replacesOnDelete(SeenController controller) {
        return controller.spec().at("/updateStrategy/type").stringValue("").equals("OnDelete");
    }

    /** Why it will not replace its pods by itself. */
    private static Optional<Cause> heldBack(Evidence evidence, SeenController controller, int expected) {
        ObjectRef ref = evidence.item().ref();
        if (controller.spec().path("paused").booleanValue(false)) {
            return Optional.of(new Cause("DeploymentPaused", ref + " is paused"));
        }
        boolean byHand = controller.kind() == RunnableKind.REPLICA_SET || replacesOnDelete(controller);
        int live = evidence.countLive(pod -> true);
        return byHand && controller.observed() && live >= expected && updated(evidence, controller) < expected
                ? Optional.of(new Cause("PodsOutdated", ref + " replaces its earlier pods only when they are deleted"))
                : Optional.empty();
    }

    private static Start start(Evidence evidence, SeenController controller, int replicas) {
        if (!evidence.kind().holdsRoom()) {
            return Start.BOUND;
        }
        if (controller.spec().path("paused").booleanValue(false)
                && evidence.pods().isEmpty()) {
            return Start.HELD;
        }
        boolean oneByOne = startsInOrder(controller);
        return Verdict.start(
                evidence, oneByOne ? Math.min(replicas, controller.count("availableReplicas") + 1) : replicas);
    }

    private static boolean isRolledOut(Evidence evidence, SeenController controller, int replicas) {
        if (controller.metadata().terminating()) {
            return false;
        }
        if (controller.kind() == RunnableKind.CRON_JOB) {
            return true;
        }
        if (!controller.observed()) {
            return false;
        }
        int updated = updated(evidence, controller);
        if (controller.kind() == RunnableKind.DAEMON_SET) {
            return Math.min(updated, controller.count("numberAvailable")) >= controller.count("desiredNumberScheduled");
        }
        // A surplus pod would be counted in place of one that is missing.
        return controller.count("replicas") == replicas
                && controller.count("availableReplicas") >= replicas
                && (controller.kind() != RunnableKind.REPLICA_SET || evidence.countLive(SeenPod::ready) >= replicas)
                && updated >= replicas - partition(controller);
    }

    /** How many of its pods have its present template.  */
    private static int updated(Evidence evidence, SeenController controller) {
        return switch (controller.kind()) {
            case REPLICA_SET ->
                evidence.countLive(pod ->
                        pod.metadata().template().equals(controller.metadata().template()));
            case DAEMON_SET -> controller.count("updatedNumberScheduled");
            default -> controller.count("updatedReplicas");
        };
    }
}
