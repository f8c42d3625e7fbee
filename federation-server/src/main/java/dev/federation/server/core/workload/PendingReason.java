package dev.federation.server.core.workload;

import java.util.List;

/** What keeps a revision from going to a cluster. */
public record PendingReason(String reason, String message) {
    public static final String QUEUED = "Queued";
    public static final String UNSCHEDULABLE = "Unschedulable";
    public static final String OVER_QUOTA = "OverQuota";
    public static final String CHECKS_PENDING = "ChecksPending";
    public static final String NOT_RESERVED_YET = "NotReservedYet";

    /** Every reason for which a revision has not gone to a cluster. */
    public static final List<String> REASONS =
            List.of(QUEUED, UNSCHEDULABLE, OVER_QUOTA, CHECKS_PENDING, NOT_RESERVED_YET);

    public static final PendingReason PAUSED =
            new PendingReason(QUEUED, "The server was started with federation.start-paused, and places nothing");
}
