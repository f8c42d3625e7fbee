package dev.federation.server.feature.checks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * Queues "opened" and "closed" changes for one subscriber. If a key closes before its opening is delivered, both
 * changes are dropped. So the queue holds at most the keys that are open, and those that the subscriber believes open.
 */
final class OpenCloseQueue<K, C> {
    private final Map<K, C> closings = new LinkedHashMap<>();
    private final Map<K, C> openings = new LinkedHashMap<>();
    private final Sinks.Many<Boolean> signals = Sinks.many().replay().latest();

    /** Allows only one subscriber. */
    Flux<C> changes() {
        return signals.asFlux().onBackpressureLatest().concatMapIterable(signal -> take(), 1);
    }

    /** Only one thread may call this and {@link #closed}, and for each key the two calls must alternate. */
    void opened(K key, C change) {
        synchronized (this) {
            openings.put(key, change);
        }
        signals.tryEmitNext(true);
    }

    void closed(K key, C change) {
        synchronized (this) {
            if (openings.remove(key) == null) {
                closings.put(key, change);
            }
        }
        signals.tryEmitNext(true);
    }

    /** Closings come first, since a key may have opened again. */
    private synchronized List<C> take() {
        List<C> changes = new ArrayList<>(closings.values());
        changes.addAll(openings.values());
        closings.clear();
        openings.clear();
        return changes;
    }
}
