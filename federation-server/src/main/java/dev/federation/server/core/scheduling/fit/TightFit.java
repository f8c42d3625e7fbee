package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says whether held pods fit only if the member's scheduler picks much the same nodes as the ledger did. */
final class TightFit {
    private TightFit() {}

    /**
     * Several pods are always tight if one has pod affinity. Otherwise any choice of nodes works if the pods are all
     * alike, or if each pod has at least as many spare nodes as there are other pods to take them.
     */
    static boolean isTight(Collection<Hold> holds, ClusterModel model) {
        Map<List<Object>, IncomingPod> kinds = new HashMap<>();
        int pods = 0;
        boolean hasAffinity = false;
        for (Hold hold : holds) {
            IncomingPod pod = hold.pod(model);
            PodTemplate template = pod.template();
            kinds.putIfAbsent(
                    List.of(
                            pod.shape().requests(),
                            template.nodeSelector(),
                            template.pinned(),
                            template.tolerations(),
                            template.peers(),
                            template.hostPorts()),
                    pod);
            hasAffinity |= !template.peers().affinity().isEmpty();
            pods += hold.missing(model);
        }
        int others = pods - 1;
        return (hasAffinity && others > 0)
                || (kinds.size() > 1 && !kinds.values().stream().allMatch(pod -> hasSpareNodes(pod, others, model)));
    }

    private static boolean hasSpareNodes(IncomingPod pod, int count, ClusterModel model) {
        return new NodeFilters(pod, model).allFits().limit(count).count() == count;
    }
}
