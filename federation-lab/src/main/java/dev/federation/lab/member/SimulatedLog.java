package dev.federation.lab.member;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.PodLogQuery;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * One read of a simulated container's log: a line that says it is simulated, and one for each {@code echo} in its
 * command.
 */
final class SimulatedLog implements KubeApi.LogStream, Consumer<SimulatedStore.Change> {
    private static final Pattern ECHO = Pattern.compile("\\becho +([^;&|\\n]+)");

    private final SimulatedStore store;
    private final PodLogQuery query;
    private final KubeApi.LogListener listener;
    private final ObjectNode pod;
    private boolean sent;
    private boolean over;

    SimulatedLog(SimulatedStore store, PodLogQuery query, KubeApi.LogListener listener, ObjectNode pod) {
        this.store = store;
        this.query = query;
        this.listener = listener;
        this.pod = pod;
    }

    void open() {
        store.after(Duration.ZERO, listener::opened);
    }

    @Override
    public void more() {
        store.after(Duration.ZERO, () -> {
            if (over) {
                return;
            }
            if (!sent) {
                sent = true;
                listener.received(text().getBytes(StandardCharsets.UTF_8));
            } else if (query.follow() && isRunning()) {
                store.observe(this);
            } else {
                end();
            }
        });
    }

    @Override
    public void accept(SimulatedStore.Change change) {
        if (ObjectTrees.uid(change.object()).equals(ObjectTrees.uid(pod)) && !isRunning()) {
            store.after(Duration.ZERO, this::end);
        }
    }

    @Override
    public void close() {
        synchronized (store) {
            over = true;
            store.stopObserving(this);
        }
    }

    private void end() {
        if (!over) {
            close();
            listener.ended(null);
        }
    }

    private boolean isRunning() {
        return store.current(pod)
                .filter(current -> !ObjectTrees.finished(current))
                .isPresent();
    }

    private String text() {
        String stamp = pod.at("/metadata/creationTimestamp").asString("");
        Stream<String> echoes = pod.at("/spec/containers")
                .valueStream()
                .filter(container -> container.path("name").asString("").equals(query.container()))
                .map(container -> Stream.concat(
                                container.path("command").valueStream(),
                                container.path("args").valueStream())
                        .map(word -> word.asString(""))
                        .collect(Collectors.joining(" ")))
                .flatMap(command -> ECHO.matcher(command).results())
                .map(echo -> echo.group(1).replaceAll("[\"']", "").strip());
        return Stream.concat(Stream.of("(simulated: no container runs)"), echoes)
                .map(line -> stamp + " " + line + "\n")
                .collect(Collectors.joining());
    }
}
