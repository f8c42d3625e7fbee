package dev.federation.server.store.database;

/** A UUID made once per database, which tells this federation's objects in a member from another's. */
public record FederationId(String value) {}
