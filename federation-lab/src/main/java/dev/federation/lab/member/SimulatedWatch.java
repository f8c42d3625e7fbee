package dev.federation.lab.member;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One watch. It calls its watcher from the timeline, and so never under the store's lock. */
final class SimulatedWatch implements KubeApi.Watch, Consumer<SimulatedStore.Change> {
    private final SimulatedStore store;
    private final Timeline timeline;
    private final ListQuery query;
    private final KubeApi.Watcher watcher;
    /** The UIDs that the watcher knows. An object that stops matching the query is reported as deleted. */
    private final Set<String> known = new HashSet<>();

    private volatile boolean closed;

    SimulatedWatch(SimulatedStore store, Timeline timeline, ListQuery query, KubeApi.Watcher watcher) {
        this.store = store;
        this.timeline = timeline;
        this.query = query;
        this.watcher = watcher;
    }

    static boolean selects(ListQuery query, ObjectNode object) {
        return (query.namespace().isEmpty() || query.namespace().equals(ObjectTrees.namespace(object)))
                && has(object.at("/metadata/labels"), query.labels())
                && has(object, query.fields());
    }

    void open() {
        synchronized (store) {
            tell(watcher::listing);
            store.list(query.type().kind()).forEach(object -> accept(new SimulatedStore.Change(object, false)));
            tell(watcher::listed);
            store.observe(this);
        }
    }

    @Override
    public void accept(SimulatedStore.Change change) {
        if (!change.is(query.type().kind())) {
            return;
        }
        ObjectNode object = change.object();
        if (!change.gone() && selects(query, object)) {
            known.add(ObjectTrees.uid(object));
            tell(() -> watcher.changed(object));
        } else if (known.remove(ObjectTrees.uid(object))) {
            tell(() -> watcher.deleted(object));
        }
    }

    @Override
    public void close() {
        closed = true;
        synchronized (store) {
            store.stopObserving(this);
        }
    }

    private void tell(Runnable call) {
        timeline.after(Duration.ZERO, () -> {
            if (!closed) {
                call.run();
            }
        });
    }

    private static boolean has(JsonNode holder, Map<String, String> wanted) {
        return wanted.entrySet().stream()
                .allMatch(entry ->
                        entry.getValue().equals(holder.path(entry.getKey()).stringValue(null)));
    }
}
