package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;

/** One rule about pods and nodes. To add one, write a class and list it in {@link NodeFilters}. */
interface NodeFilter {
    /** Does the work that is the same for every node. The check is valid until the cluster changes. */
    NodeCheck prepare(IncomingPod pod, ClusterModel cluster);

    default String name() {
        return getClass().getSimpleName();
    }
}
