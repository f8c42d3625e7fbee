package dev.federation.api.wire;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.label.Requirement;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * One revision of a workload, as one cluster should run it.
 *
 * @param objects in the order in which to create them: the Namespace, companions, then runnables, largest pods first
 * @param created the digests of the Pods and Jobs that the server has stored as created; none is ever created again
 * @param dropped objects of the attempt's earlier revisions, to remove once this one is applied
 */
public record Delegation(
        AttemptId attempt,
        int revision,
        String namespace,
        List<Item> objects,
        Set<String> created,
        List<ObjectRef> dropped) {

    /**
     * One object.
     *
     * @param digest equal for equal documents
     * @param document as the user wrote it
     * @param preferredNodes where the pods of a Pod or Job should go, if another choice could strand a pod
     * @param requiredNodeLabels what service affinity requires of the nodes of a runnable's pods
     */
    public record Item(
            ObjectRef ref,
            String digest,
            ObjectNode document,
            List<String> preferredNodes,
            List<Requirement> requiredNodeLabels,
            Tenure tenure) {}

    /** How an attempt stands to an object, which decides what happens to a shared companion that differs from it. */
    public enum Tenure {
        /** It has not had the object yet, so another's different one is a conflict. */
        NEW,
        /** It has had the object, and another workload may have updated it since. */
        HELD,
        /** This revision changes the object, for all who share it. */
        REVISED,
        /** The revision is the same, and the cluster has a new share of its replicas. An autoscaler may add to that. */
        RESIZED
    }
}
