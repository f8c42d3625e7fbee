package dev.federation.server.store.formats;

import dev.federation.server.core.workload.WorkloadSpec;
import java.util.ArrayList;
import java.util.List;

/** The specs of one row. Revisions and attempts mostly share one spec, so they refer to it by its index here. */
final class SpecTable {

    private final List<WorkloadSpec> specs;

    SpecTable(List<WorkloadSpec> specs) {
        this.specs = new ArrayList<>(specs);
    }

    /** Adds the spec if it is new. */
    int indexOf(WorkloadSpec spec) {
        int index = specs.indexOf(spec);
        if (index >= 0) {
            return index;
        }
        specs.add(spec);
        return specs.size() - 1;
    }

    WorkloadSpec get(int index) {
        if (index < 0 || index >= specs.size()) {
            throw new IllegalArgumentException("the row refers to spec " + index + ", and has " + specs.size());
        }
        return specs.get(index);
    }

    List<WorkloadSpec> all() {
        return specs;
    }
}
