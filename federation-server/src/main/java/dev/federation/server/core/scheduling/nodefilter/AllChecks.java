package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.server.core.scheduling.model.NodeTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Several checks as one. Each is asked only about nodes that pass those before it. */
record AllChecks(List<NodeCheck> checks) implements NodeCheck {
    static NodeCheck of(List<NodeCheck> all) {
        List<NodeCheck> checks = new ArrayList<>(all);
        checks.removeIf(PASS::equals);
        if (checks.isEmpty()) {
            return PASS;
        }
        return checks.size() == 1 ? checks.get(0) : new AllChecks(checks);
    }

    @Override
    public boolean passes(int slot) {
        for (NodeCheck check : checks) {
            if (!check.passes(slot)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void retainPassing(BitSet slots, FailureCounter failures) {
        checks.forEach(check -> check.retainPassing(slots, failures));
    }

    @Override
    public int next(int from, NodeTable nodes) {
        int slot = from;
        int agreed = 0;
        for (int i = 0; slot >= 0 && agreed < checks.size(); i = (i + 1) % checks.size()) {
            int proposed = checks.get(i).next(slot, nodes);
            agreed = proposed == slot ? agreed + 1 : 1;
            slot = proposed;
        }
        return slot;
    }

    @Override
    public boolean addPod(int slot) {
        for (NodeCheck check : checks) {
            if (!check.addPod(slot)) {
                return false;
            }
        }
        return true;
    }
}
