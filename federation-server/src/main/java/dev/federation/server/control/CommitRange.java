package dev.federation.server.control;

/**
 * The numbers of the commits that one {@link ControlPlane} has made, both ends included.
 *
 * @param restored whether it noticed a restore
 */
public record CommitRange(long first, long last, boolean restored) {}
