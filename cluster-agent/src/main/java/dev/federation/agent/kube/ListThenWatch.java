package dev.federation.agent.kube;

import dev.federation.agent.loop.Backoff;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One watch, on a thread of its own. Unlike an informer, it keeps no objects. */
final class ListThenWatch implements KubeApi.Watch {
    /** The API server is asked to end each watch request after this time, so a request that lasts longer is dead. */
    static final Duration REQUEST_LIFE = Duration.ofSeconds(20);

    private static final int GONE = 410;

    /** Without watches of these resources, the cluster's free room and its pods' states are unknown. */
    private static final Set<String> VITAL = Set.of("nodes", "pods");

    /**
     * For other resources, the cached state is used through this long a run of 429s before the watch counts as broken.
     */
    private static final Duration LONG_THROTTLE_WAIT = Duration.ofMinutes(5);

    private final ApiServerHttp api;
    private final ListQuery query;
    private final KubeApi.Watcher watcher;
    private final Duration requestLife;
    private final Duration longestRequest;
    private final Duration maxThrottleWait;
    private final Thread thread;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(3), new Random());
    private volatile String resourceVersion = "";

    ListThenWatch(ApiServerHttp api, ListQuery query, KubeApi.Watcher watcher, Duration requestLife) {
        this.api = api;
        this.query = query;
        this.watcher = watcher;
        this.requestLife = requestLife;
        longestRequest = requestLife.plus(requestLife.dividedBy(2));
        maxThrottleWait = VITAL.contains(query.type().plural()) ? RetryAfterThrottle.ONE_LONG_WAIT : LONG_THROTTLE_WAIT;
        thread = new Thread(this::run, "watch-" + query.type().plural());
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    @Override
    public void close() {
        closed.countDown();
        thread.interrupt();
    }

    private void run() {
        do {
            try {
                watcher.listing();
                resourceVersion = PagedList.read(api, query, maxThrottleWait, watcher::changed);
                watcher.listed();
                follow();
            } catch (RuntimeException e) {
                if (!(e instanceof KubeApiException answer && answer.code() == GONE) && closed.getCount() > 0) {
                    watcher.broken("cannot watch " + query.type().plural() + ": " + e.getMessage());
                }
            }
        } while (pause());
    }

    /** Resumes a request that was cut off. A request that fails at once, or falls silent, breaks the watch. */
    private void follow() {
        while (true) {
            long start = System.nanoTime();
            KubeApiException failure = watchOnce();
            Duration lasted = Duration.ofNanos(System.nanoTime() - start);
            boolean brief = lasted.toSeconds() < 1;
            if (failure != null
                    && (brief
                            || failure.code() != KubeApiException.NO_ANSWER
                            || lasted.compareTo(longestRequest) >= 0)) {
                throw failure;
            }
            if (!brief) {
                backoff.reset();
            }
            if (brief ? !pause() : closed.getCount() == 0) {
                return;
            }
        }
    }

    private @Nullable KubeApiException watchOnce() {
        Events events = new Events();
        try {
            api.stream(
                    ApiPaths.of(query) + "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
                            + requestLife.toSeconds() + "&resourceVersion=" + ApiPaths.encode(resourceVersion),
                    query.accept(false),
                    longestRequest,
                    maxThrottleWait,
                    events);
            return events.end(null);
        } catch (KubeApiException e) {
            return events.end(e);
        }
    }

    /** Backs off. Returns false if the watch was closed meanwhile. */
    private boolean pause() {
        try {
            return !closed.await(backoff.next().toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** The events of one request. Those that arrive after its end are dropped, or they would mix with the next list. */
    private final class Events implements Consumer<byte[]> {
        private boolean ended;
        private @Nullable KubeApiException error;

        @Override
        public synchronized void accept(byte[] line) {
            if (ended) {
                return;
            }
            ObjectNode event = ApiServerHttp.parse(line);
            ObjectNode object = event.withObjectProperty("object");
            switch (event.path("type").stringValue("")) {
                case "ADDED", "MODIFIED" -> watcher.changed(object);
                case "DELETED" -> watcher.deleted(object);
                case "ERROR" ->
                    error = new KubeApiException(
                            object.path("code").intValue(500),
                            "",
                            object.path("message").stringValue(""));
                default -> {} // A bookmark only advances the resource version.
            }
            resourceVersion = object.at("/metadata/resourceVersion").stringValue(resourceVersion);
        }

        synchronized @Nullable KubeApiException end(@Nullable KubeApiException failure) {
            ended = true;
            return error != null ? error : failure;
        }
    }
}
