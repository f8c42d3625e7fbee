package dev.federation.api.facts;

/** What is being done to a bundle in one cluster. An object that is a Helm hook goes there only at its own events. */
public enum HookEvent {
    INSTALL,
    UPGRADE,
    ROLLBACK
}
