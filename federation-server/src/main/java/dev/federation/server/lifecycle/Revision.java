package dev.federation.server.lifecycle;

import org.jspecify.annotations.Nullable;

/**
 * A numbered submission. A name's numbers never restart, even after deletion.
 *
 * @param afresh whether it is a rerun, which takes the place of what is there rather than updating it
 * @param request the digest of the {@code Idempotency-Key} that it came with
 */
public record Revision(
        int number,
        Content content,
        boolean afresh,
        Inheritance inherited,
        @Nullable String request) {}
