package dev.federation.api.facts;

/** What is being done to a bundle in one cluster. A Helm hook is sent there only at the events that it names. */
public enum HookEvent {
    INSTALL,
    UPGRADE,
    ROLLBACK
}
