package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.Room;
import java.util.ArrayList;
import java.util.List;

/** Whatever a pod requests must be free on the node. A request of zero fits even where the node is overcommitted. */
final class NodeResourcesFit implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        Room room = cluster.nodes().room();
        List<Need> needs = new ArrayList<>();
        pod.shape().requests().amounts().forEach((resource, amount) -> {
            if (amount > 0) {
                needs.add(new Need(resource, amount, room.free(resource)));
            }
        });
        return new Check(needs.toArray(Need[]::new));
    }

    private static final class Need {
        final String shortage;
        final long amount;
        final long[] free;

        Need(String resource, long amount, long[] free) {
            this.shortage = resource.equals(Resources.PODS) ? "Too many pods" : "Insufficient " + resource;
            this.amount = amount;
            this.free = free;
        }
    }

    private static final class Check implements NodeCheck {
        private final Need[] needs;

        Check(Need[] needs) {
            this.needs = needs;
        }

        @Override
        public boolean passes(int slot) {
            for (Need need : needs) {
                if (need.free[slot] < need.amount) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public List<String> reasons(int slot) {
            List<String> shortages = new ArrayList<>(needs.length);
            for (Need need : needs) {
                if (need.free[slot] < need.amount) {
                    shortages.add(need.shortage);
                }
            }
            return shortages;
        }
    }
}
