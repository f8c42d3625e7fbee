package dev.federation.lab.simulation;

import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.store.formats.StoredForm;
import java.util.Arrays;

/** A workload is committed only once it is fully reconciled: another reconcile at the same time changes nothing. */
final class ReconcileIsIdempotent extends Promise {
    /** No attempt has the number 0, so this event records nothing. */
    private static final Event NO_NEWS = new Event.LogsStored(0);

    ReconcileIsIdempotent(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (change.gone()) {
                continue;
            }
            Workload committed = change.after();
            Workload again =
                    Lifecycle.step(committed, NO_NEWS, world.clock.instant()).next();
            if (!committed.equals(again)) {
                throw broken(committed.key() + " changes when it is reconciled again: " + difference(committed, again));
            }
        }
    }

    private static String difference(Workload committed, Workload again) {
        if (again == null) {
            return "it is gone";
        }
        String before = StoredForm.write(committed);
        String after = StoredForm.write(again);
        int from = Math.max(0, Arrays.mismatch(before.toCharArray(), after.toCharArray()) - 80);
        return excerpt(before, from) + " becomes " + excerpt(after, from);
    }

    private static String excerpt(String row, int from) {
        return row.substring(from, Math.min(row.length(), from + 240));
    }
}
