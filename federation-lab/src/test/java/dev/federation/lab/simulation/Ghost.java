package dev.federation.lab.simulation;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Map;

/** For {@link Sabotage#FORGE_MAJORITY}: a member that does not exist, takes no work, and is always heard. */
record Ghost(String cluster) implements AgentLink {
    static final List<Ghost> ALL = List.of(new Ghost("x"), new Ghost("y"));

    void appearTo(ControlPlane plane) {
        if (!plane.recovery().readyClusters().contains(cluster)) {
            plane.registry().register(cluster, Registration::underCordon);
            plane.agents()
                    .hello(
                            this,
                            new AgentMessage.Hello(Protocol.VERSION, "", cluster)
                                    .knowing(Map.of(SimulatedServer.SETTINGS.federationId(), 0L)));
            plane.agents().snapshot(this, new ClusterModel());
        }
        plane.agents().heard(this);
    }

    @Override
    public void send(ServerMessage message) {}

    @Override
    public void order(Workload workload) {}

    @Override
    public void close(String reason) {}
}
