package dev.federation.server.core.workload;

import dev.federation.server.core.scheduling.RejectionSummary;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Marks a workload that came out of a backup, and so may have gone on since without the database's knowing. While it
 * has this mark it is not placed, no check is asked about it, no deadline passes and no cluster is sent its orders.
 *
 * @param differsIn a cluster that has objects of it which are not as it expects; null if none is known
 * @param confirmedIn for one with several attempts, the clusters that have them as expected
 */
public record RestoreHold(@Nullable String differsIn, Set<String> confirmedIn) {
    static final String REASON = "Restored";

    String describe() {
        if (differsIn == null && !confirmedIn.isEmpty()) {
            return "The database was restored from a backup. Its objects in "
                    + RejectionSummary.some(confirmedIn.stream().sorted().toList())
                    + " are as expected, but it may have run in other clusters since."
                    + " Resume it to go on from the backup";
        }
        return "The database was restored from a backup, and "
                + (differsIn == null
                        ? "no cluster has shown this workload's objects, so it may have run or been deleted since."
                                + " Resume it to go on from the backup"
                        : "cluster " + differsIn + " has objects of this workload that the backup does not explain."
                                + " Send the bundle that runs there, or resume it to impose the backup's state")
                + "; delete it with force to forget it and touch nothing";
    }
}
