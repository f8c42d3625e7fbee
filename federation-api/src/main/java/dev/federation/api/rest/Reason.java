package dev.federation.api.rest;

/**
 * One cause that rules out a cluster or some of its nodes.
 *
 * @param nodes how many nodes it rules out; zero if it applies to the whole cluster
 */
public record Reason(String filter, String message, int nodes) {}
