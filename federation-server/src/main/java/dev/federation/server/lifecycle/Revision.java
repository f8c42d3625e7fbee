package dev.federation.server.lifecycle;

/**
 * A numbered submission. A name's numbers never restart, even after deletion.
 *
 * @param afresh whether it is a rerun, which takes the place of what is there rather than updating it
 */
public record Revision(int number, Content content, boolean afresh) {}
