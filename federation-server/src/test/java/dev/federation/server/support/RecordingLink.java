package dev.federation.server.support;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A connection that keeps what it is sent. */
public final class RecordingLink implements AgentLink {
    public final List<ServerMessage> sent = new CopyOnWriteArrayList<>();

    private final String cluster;

    public RecordingLink(String cluster) {
        this.cluster = cluster;
    }

    public List<ServerMessage.Ask> asks() {
        return sent.stream()
                .filter(ServerMessage.Ask.class::isInstance)
                .map(ServerMessage.Ask.class::cast)
                .toList();
    }

    @Override
    public String cluster() {
        return cluster;
    }

    @Override
    public void send(ServerMessage message) {
        sent.add(message);
    }

    @Override
    public void order(Workload workload) {
        throw new AssertionError("ordered " + workload.key());
    }

    @Override
    public void close(String reason) {
        throw new AssertionError("closed: " + reason);
    }
}
