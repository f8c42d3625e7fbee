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
            return failed(evidence, pod);
        }
        String restartPolicy =
                evidence.item().document().at("/spec/restartPolicy").stringValue("Always");
        if (restartPolicy.equals("Always") && pod.ready() && !pod.metadata().terminating()) {
            return new Verdict(State.AVAILABLE, 1, Start.BOUND, null, null, false);
        }
        return Verdict.underway(evidence, 1, Verdict.start(evidence, 1), pod.trouble());
    }

    private static Verdict failed(Evidence evidence, SeenPod pod) {
        if (pod.trouble() != null) {
            return Verdict.failed(pod.trouble(), pod);
        }
        if (pod.exit() != null) {
            return Verdict.failed(new Cause(pod.exit().reason(), ""), pod);
        }
        // Kubernetes fails a pod that is deleted before it has started.
        return pod.metadata().terminating()
                ? Verdict.vanished(evidence.item().ref())
                : Verdict.failed(new Cause("Error", "pod " + pod.metadata().name() + " failed"), null);
    }
}
