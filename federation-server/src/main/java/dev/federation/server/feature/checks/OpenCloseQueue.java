package dev.federation.server.feature.checks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * The openings and closings that one reader has yet to hear of. What closes before the reader has heard of its opening
 * is forgotten, so this holds no more than what is open and what the reader takes to be open.
 */
final class OpenCloseQueue<K, C> {
    private final Map<K, C> closings = new LinkedHashMap<>();
    private final Map<K, C> openings = new LinkedHashMap<>();
    private final Sinks.Many<Boolean> news = Sinks.many().replay().latest();

    /** For one subscriber. */
    Flux<C> changes() {
        return news.asFlux().onBackpressureLatest().concatMapIterable(signal -> take(), 1);
    }

    /** From one thread, which opens and closes each key in turn. */
    void opened(K key, C change) {
        synchronized (this) {
            openings.put(key, change);
        }
        news.tryEmitNext(true);
    }

    void closed(K key, C change) {
        synchronized (this) {
            if (openings.remove(key) == null) {
                closings.put(key, change);
            }
        }
        news.tryEmitNext(true);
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
