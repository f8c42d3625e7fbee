package dev.federation.server.scheduling.queue;

import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.Summary;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Requests that are alike, oldest first. Where the first does not fit, none does, so only the first is ever tried. */
final class Line {
    static final Comparator<Request> TURN_ORDER = Comparator.comparingInt(
                    (Request request) -> request.placement().priority())
            .reversed()
            .thenComparing(Request::since)
            .thenComparing(Request::id);

    final Likeness likeness;
    final NavigableSet<Request> requests = new TreeSet<>(TURN_ORDER);
    /** The requests that have not been told the present summary. */
    final Set<UUID> untold = new LinkedHashSet<>();
    /** By cluster name: the rejections that nothing has put in doubt since. */
    final Map<String, Rejection> rejections = new HashMap<>();

    private String summary = "";

    Line(Likeness likeness) {
        this.likeness = likeness;
    }

    Request first() {
        return requests.first();
    }

    /** Tells the summary to every request that has not heard it. */
    void announce(BiConsumer<UUID, String> listener) {
        String current = Summary.of(rejections);
        if (!current.equals(summary)) {
            summary = current;
            requests.forEach(request -> untold.add(request.id()));
        }
        takeUntold().forEach(id -> listener.accept(id, current));
    }

    List<UUID> takeUntold() {
        List<UUID> ids = List.copyOf(untold);
        untold.clear();
        return ids;
    }
}
