package dev.federation.server.core.journal;

/**
 * The numbers of the commits that one control plane has made, both ends included.
 *
 * @param restored whether it noticed a restore
 */
public record CommitRange(long first, long last, boolean restored) {}
