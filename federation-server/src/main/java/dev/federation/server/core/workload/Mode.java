package dev.federation.server.core.workload;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What may be done with a workload at all. */
public sealed interface Mode {
    default boolean deleting() {
        return this instanceof Deleting;
    }

    record Active() implements Mode {}

    /** The workload is forgotten once its clusters have confirmed that its objects are gone. */
    record Deleting() implements Mode {}

    /**
     * The workload came out of a backup, so it may have gone on since without the database knowing. Until that is
     * settled it is not placed, no check is asked about it, no deadline passes and no cluster is sent its orders.
     *
     * @param deleting whether it was being deleted when the backup was made
     * @param differsIn a cluster whose objects the backup does not explain; null if none is known
     * @param confirmedIn for a workload with several attempts, the clusters whose objects are as expected
     */
    record RestoreHold(boolean deleting, @Nullable String differsIn, Set<String> confirmedIn) implements Mode {
        public static final String REASON = "Restored";
    }
}
