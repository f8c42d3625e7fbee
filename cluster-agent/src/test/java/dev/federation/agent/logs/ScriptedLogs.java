package dev.federation.agent.logs;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.PodLogQuery;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Serves logs as a kubelet does: by run, from a whole second on, and only as fast as they are asked for. */
final class ScriptedLogs {
    private static final int READ_BYTES = 10_000;

    final List<Response> open = new ArrayList<>();
    KubeApiException failure;
    boolean hanging;
    long bytesServed;

    private final Map<String, List<Run>> containers = new HashMap<>();
    private Instant clock = Instant.EPOCH.minusSeconds(100_000);

    private static final class Run {
        final List<Map.Entry<Instant, String>> lines = new ArrayList<>();
        boolean ended;
    }

    void start(String container) {
        containers.computeIfAbsent(container, name -> new ArrayList<>()).add(new Run());
    }

    void write(String container, String text) {
        clock = clock.plusMillis(700);
        run(container, false).lines.add(Map.entry(clock, text));
        List.copyOf(open).forEach(Response::serve);
    }

    void end(String container) {
        run(container, false).ended = true;
        List.copyOf(open).forEach(Response::serve);
    }

    void rotate(String container) {
        run(container, false).lines.clear();
    }

    void setClock(Instant time) {
        clock = time;
    }

    /** As when a kubelet restarts, and the API server ends its own responses in good order. */
    void cutStreams() {
        List.copyOf(open).forEach(response -> response.finish(null));
    }

    void breakConnections() {
        List.copyOf(open).forEach(response -> response.finish(new KubeApiException(0, "", "connection reset")));
    }

    KubeApi.LogStream read(PodLogQuery query, KubeApi.LogListener listener) {
        Response response = new Response(query, listener);
        open.add(response);
        if (failure != null) {
            response.finish(failure);
        } else if (!hanging) {
            listener.opened();
        }
        return response;
    }

    private Run run(String container, boolean previous) {
        List<Run> runs = containers.get(container);
        return runs.get(runs.size() - (previous ? 2 : 1));
    }

    final class Response implements KubeApi.LogStream {
        private final PodLogQuery query;
        private final KubeApi.LogListener listener;
        private final Run run;
        private int next;
        private boolean wanted;

        Response(PodLogQuery query, KubeApi.LogListener listener) {
            this.query = query;
            this.listener = listener;
            this.run = run(query.pod() + "/" + query.container(), query.previous());
        }

        @Override
        public void more() {
            wanted = true;
            serve();
        }

        @Override
        public void close() {
            open.remove(this);
        }

        private void serve() {
            StringBuilder text = new StringBuilder();
            while (wanted && next < run.lines.size() && text.length() < READ_BYTES) {
                Map.Entry<Instant, String> line = run.lines.get(next++);
                if (query.since() == null
                        || !line.getKey().isBefore(query.since().truncatedTo(ChronoUnit.SECONDS))) {
                    text.append(line.getKey()).append(' ').append(line.getValue());
                }
            }
            if (!text.isEmpty()) {
                wanted = false;
                bytesServed += text.length();
                listener.received(text.toString().getBytes(StandardCharsets.UTF_8));
            } else if (wanted && (run.ended || !query.follow())) {
                finish(null);
            }
        }

        private void finish(KubeApiException cause) {
            close();
            listener.ended(cause);
        }
    }
}
