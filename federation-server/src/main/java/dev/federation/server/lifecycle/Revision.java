package dev.federation.server.lifecycle;

/** A numbered submission. A name's numbers never restart, even after deletion. */
public record Revision(int number, Content content) {}
