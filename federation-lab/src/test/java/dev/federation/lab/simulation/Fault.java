package dev.federation.lab.simulation;

/** What can go wrong, with its chance at each opportunity: a turn, a message, a call, or a second of a member's. */
enum Fault {
    SERVER_CRASH_BEFORE_COMMIT(0.01),
    SERVER_CRASH_AFTER_COMMIT(0.01),
    SERVER_CRASH_BETWEEN_SENDS(0.02),
    UNKNOWN_COMMIT_LOST(0.01),
    UNKNOWN_COMMIT_KEPT(0.01),
    RESTORE_WHILE_STOPPED(0.005),
    RESTORE_UNDER_SERVER(0.004),
    CONNECTION_LOST(0.01),
    CONNECTION_DELAYED(0.02),
    CONNECTION_HALF_OPEN(0.004),
    AGENT_CRASH_BEFORE_CALL(0.01),
    AGENT_CRASH_DURING_WRITE(0.4),
    AGENT_CRASH_AFTER_WRITE(0.05),
    CALL_FAILS(0.04),
    UNKNOWN_WRITE_LOST(0.05),
    UNKNOWN_WRITE_KEPT(0.08),
    UNKNOWN_WRITE_LATE(0.05),
    WATCH_LAGS(0.04),
    WATCH_BREAKS(0.01),
    MEMBER_REFUSES(0.02),
    MEMBER_STALLS(0.04),
    MEMBER_FALLS_SILENT(0.05),
    AUTOSCALER_FAILS(0.3),
    OBJECT_DELETED(0.02),
    OBJECT_EDITED(0.02);

    final double chance;

    Fault(double chance) {
        this.chance = chance;
    }
}
