package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeResources;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.ResourceColumn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/** Whatever a pod requests must be free on the node. A request of zero fits even where the node is overcommitted. */
final class NodeResourcesFit implements NodeFilter {

    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        NodeResources nodeResources = cluster.nodes().resources();
        List<ResourceRequest> needs = new ArrayList<>();
        pod.shape().requests().amounts().forEach((resource, amount) -> {
            if (amount > 0) {
                needs.add(new ResourceRequest(resource, amount, nodeResources.of(resource)));
            }
        });
        return new Check(needs);
    }

    private record ResourceRequest(String resource, long amount, ResourceColumn column) {

        String shortage() {
            return resource.equals(Resources.PODS) ? "Too many pods" : "Insufficient " + resource;
        }
    }

    private record Check(List<ResourceRequest> needs) implements NodeCheck {

        @Override
        public boolean passes(int slot) {
            for (ResourceRequest need : needs) {
                if (need.column().free(slot) < need.amount()) {
                    return false;
                }
            }
            return true;
        }

        /** Searches 64 slots at a time. A slot without a node has no room for a pod, so it needs no extra test. */
        @Override
        public int next(int from, NodeTable nodes) {
            if (passes(from)) {
                return from;
            }
            long open = -1L << from;
            for (int block = from / ResourceColumn.BLOCK; block * ResourceColumn.BLOCK < nodes.end(); block++) {
                for (int i = 0; i < needs.size() && open != 0; i++) {
                    open &= ~needs.get(i).column().lacking(block, needs.get(i).amount());
                    if (open == 0) {
                        Collections.swap(needs, 0, i); // What is scarce here is likely scarce in the next block.
                    }
                }
                if (open != 0) {
                    return block * ResourceColumn.BLOCK + Long.numberOfTrailingZeros(open);
                }
                open = -1L;
            }
            return -1;
        }

        @Override
        public void retainPassing(BitSet slots, FailureCounter failures) {
            long[] asked = slots.toLongArray();
            long[] failing = new long[asked.length];
            for (ResourceRequest need : needs) {
                int nodes = 0;
                for (int block = 0; block < asked.length; block++) {
                    long lacking =
                            asked[block] == 0 ? 0 : asked[block] & need.column().lacking(block, need.amount());
                    failing[block] |= lacking;
                    nodes += Long.bitCount(lacking);
                }
                failures.count(need.shortage(), nodes);
            }
            slots.andNot(BitSet.valueOf(failing));
        }

        @Override
        public boolean addPod(int slot) {
            return true;
        }
    }
}
