package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.member.Timeline;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Members in memory that join the fleet for one test, one for each {@code env} label. Unlike the planes, they have
 * logs. Their pods run until the test lets them finish.
 */
final class SimulatedClusters implements Timeline, AutoCloseable {
    private static final Duration UNTIL_RELEASED = Duration.ofDays(365);

    private final Fleet fleet;
    private final RealTime time = new RealTime();
    private final List<Agent> agents = new ArrayList<>();
    private final List<Runnable> held = new ArrayList<>();
    private boolean released;

    SimulatedClusters(Fleet fleet) {
        this.fleet = fleet;
    }

    void join(String env) {
        join(env, fleet.server().url());
    }

    /** Its agent dials this address. */
    void join(String env, URI server) {
        String name = "sim-" + env;
        fleet.admin()
                .put("/clusters/" + name, "{\"labels\": {\"env\": \"%s\"}}".formatted(env))
                .expect(201);
        String token = fleet.admin().issueToken("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(name));
        SimulatedMember member = new SimulatedMember(name, this, UNTIL_RELEASED);
        member.addNode(Machine.named(name + "-1").cpu("8"));
        Agent agent = new Agent(AgentSettings.of(server, token), member);
        agents.add(agent);
        agent.start();
        Fleet.eventually()
                .until(
                        () -> fleet.admin()
                                .get("/clusters/" + name)
                                .body()
                                .path("state")
                                .asString(),
                        "Ready"::equals);
    }

    /** Those that run now, and all later ones. */
    synchronized void letPodsFinish() {
        released = true;
        held.forEach(step -> time.after(Duration.ZERO, step));
        held.clear();
    }

    @Override
    public Instant instant() {
        return time.instant();
    }

    @Override
    public synchronized void after(Duration delay, Runnable step) {
        if (!delay.equals(UNTIL_RELEASED)) {
            time.after(delay, step);
        } else if (released) {
            time.after(Duration.ZERO, step);
        } else {
            held.add(step);
        }
    }

    /** Leaves the fleet with its two planes and no other cluster. */
    @Override
    public void close() {
        agents.forEach(Agent::close);
        time.close();
        fleet.server().start();
        for (JsonNode cluster : fleet.admin().get("/clusters").expect(200).path("items")) {
            String name = cluster.path("name").asString();
            if (!List.of(SharedPlanes.east().name(), SharedPlanes.west().name()).contains(name)) {
                assertThat(fleet.admin()
                                .delete("/clusters/" + name + "?force=true")
                                .status())
                        .isIn(200, 204);
            }
        }
    }
}
