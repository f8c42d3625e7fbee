package dev.federation.lab.faults;

/** Mistakes that the simulation's own shell can make on purpose, to show that the promises' checks can fail. */
enum Sabotage {
    NONE,
    SEND_BEFORE_COMMIT,
    ANSWER_BEFORE_COMMIT,
    HIDE_BINDINGS,
    HIDE_HOLDS,
    FORGE_PROOF_OF_WITHDRAWAL,
    FORGE_PASS,
    FORGE_REMOVAL,
    DROP_UNKNOWN_FIELDS,
    FORGE_SUCCESS,
    COUNT_DOWNTIME_AS_SILENCE,
    DROP_REMOVALS,
    STOP_UNASKED,
    FORGE_VANISHING,
    FORGE_AVAILABILITY,
    FORGE_CONSENT_TO_FAILOVER,
    FORGE_MAJORITY,
    FORGET_QUOTA
}
