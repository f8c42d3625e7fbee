package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A workload's place in the queue.
 *
 * @param why what it waits for; null until it has been tried
 * @param avoided the clusters that failed to start it lately
 */
public record Waiting(Instant since, @Nullable Holdup why, List<Avoided> avoided) {
    public record Avoided(String cluster, String why, Instant until) {}

    static Waiting from(Instant now) {
        return new Waiting(now, null, List.of());
    }

    Waiting restarted(Instant now) {
        return new Waiting(now, null, avoided);
    }

    Waiting because(@Nullable Holdup reason) {
        return new Waiting(since, reason, avoided);
    }

    Waiting avoiding(Avoided cluster) {
        return new Waiting(
                since, null, Stream.concat(avoided.stream(), Stream.of(cluster)).toList());
    }

    Waiting forgiving(Instant now) {
        return new Waiting(
                since,
                why,
                avoided.stream().filter(cluster -> cluster.until().isAfter(now)).toList());
    }
}
