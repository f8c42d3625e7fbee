package dev.federation.agent.status;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;

/** Judges a bare Pod. */
final class PodVerdict {
    private PodVerdict() {}

    static Verdict of(Evidence evidence, SeenPod pod) {
        if (pod.succeeded()) {
            return Verdict.SUCCEEDED;
        }
        if (pod.failed()) {
            return failed(pod);
        }
        String restartPolicy =
                evidence.item().document().at("/spec/restartPolicy").stringValue("Always");
        if (restartPolicy.equals("Always") && pod.ready() && !pod.metadata().terminating()) {
            return new Verdict(State.AVAILABLE, 1, Start.BOUND, null, null, false);
        }
        Cause cause = pod.bound() && pod.disruption() != null ? pod.disruption() : pod.trouble();
        return Verdict.underway(evidence, 1, Verdict.start(evidence, 1), cause);
    }

    private static Verdict failed(SeenPod pod) {
        Cause cause = pod.disruption() != null ? pod.disruption() : pod.trouble();
        if (cause != null) {
            return Verdict.failed(cause, pod);
        }
        return pod.exit() != null
                ? Verdict.failed(new Cause(pod.exit().reason(), ""), pod)
                : Verdict.failed(new Cause("Error", "pod " + pod.metadata().name() + " failed"), null);
    }
}
