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
 * @param objects in the order in which to create them: the Namespace, then objects that make no pods, then runnables,
 *     with the largest pods first
 * @param created the digests of the Pods and Jobs that the server has recorded as created. The agent never creates
 *     these again
 * @param dropped objects of the attempt's earlier revisions, to remove once this revision is applied
 * @param sequence how often the attempt has been given another revision or share. It can be given an earlier one again,
 *     so only this tells a new report on that from an old one
 */
public record Delegation(
        AttemptId attempt,
        int revision,
        String namespace,
        List<Item> objects,
        Set<String> created,
        List<ObjectRef> dropped,
        int sequence) {
    /** An attempt's first order. */
    public Delegation(
            AttemptId attempt,
            int revision,
            String namespace,
            List<Item> objects,
            Set<String> created,
            List<ObjectRef> dropped) {
        this(attempt, revision, namespace, objects, created, dropped, 0);
    }

    /**
     * One object to apply.
     *
     * @param digest a hash of the document
     * @param document as the user wrote it
     * @param preferredNodes the nodes planned for the pods of a Pod or Job, if other nodes could leave one of the pods
     *     unschedulable
     * @param requiredNodeLabels the node labels that service affinity requires for a runnable's pods
     */
    public record Item(
            ObjectRef ref,
            String digest,
            ObjectNode document,
            List<String> preferredNodes,
            List<Requirement> requiredNodeLabels,
            Tenure tenure) {}

    /**
     * The attempt's history with an object. It decides what the agent does when the cluster's copy of a shared object,
     * such as a ConfigMap, differs from the document.
     */
    public enum Tenure {
        /** The attempt has not applied the object before, so a different copy from another workload is a conflict. */
        NEW,
        /** The attempt has applied the object before, and another workload may have updated it since. */
        HELD,
        /** This revision changes the object, for every workload that shares it. */
        REVISED,
        /**
         * The revision is unchanged, but this cluster's share of the replicas is new. An autoscaler may add to the
         * share.
         */
        RESIZED
    }
}
