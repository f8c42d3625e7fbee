package dev.federation.server.lifecycle;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.scheduling.fleet.Cut;
import java.util.List;
import java.util.stream.Stream;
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
        @Nullable String request) {
    Revision cutTo(Cut cut) {
        return new Revision(number, content.cutTo(cut), afresh, inherited, request);
    }

    Revision inheriting(List<RunnableStatus> runs) {
        Stream<RunnableStatus> finished = Stream.concat(inherited.finished().stream(), runs.stream());
        return new Revision(number, content, afresh, Inheritance.of(finished, inherited.claimsIn(), content), request);
    }
}
