package dev.federation.agent.status;

import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;

/** Computes the status of a bare Pod. */
final class PodStatusRules {
    private PodStatusRules() {}

    static ComputedStatus of(StatusInputs inputs, ObservedPod pod) {
        if (pod.succeeded()) {
            return ComputedStatus.SUCCEEDED;
        }
        if (pod.failed()) {
            return failed(pod);
        }
        String restartPolicy =
                inputs.item().document().at("/spec/restartPolicy").stringValue("Always");
        if (restartPolicy.equals("Always") && pod.ready() && !pod.metadata().terminating()) {
            return new ComputedStatus(State.AVAILABLE, 1, Start.BOUND, null, null, false);
        }
        StatusCause cause = pod.bound() && pod.disruption() != null ? pod.disruption() : pod.problem();
        return ComputedStatus.underway(inputs, 1, ComputedStatus.start(inputs, 1), cause);
    }

    private static ComputedStatus failed(ObservedPod pod) {
        StatusCause cause = pod.disruption() != null ? pod.disruption() : pod.problem();
        if (cause != null) {
            return ComputedStatus.failed(cause, pod);
        }
        return pod.exit() != null
                ? ComputedStatus.failed(new StatusCause(pod.exit().reason(), ""), pod)
                : ComputedStatus.failed(
                        new StatusCause("Error", "pod " + pod.metadata().name() + " failed"), null);
    }
}
