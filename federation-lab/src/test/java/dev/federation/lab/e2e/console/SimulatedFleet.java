package dev.federation.lab.e2e.console;

import static dev.federation.lab.e2e.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.IssuedToken;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.ClusterState;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The packaged server, and members in memory whose pods run on. It needs none of Kubernetes' programs. */
final class SimulatedFleet implements AutoCloseable {
    final ServerProcess server;
    final FederationClient admin;

    private final RealTime time = new RealTime();
    private final List<Agent> agents = new ArrayList<>();

    SimulatedFleet(Path logs) {
        server = new ServerProcess(Path.of("..").toAbsolutePath().normalize(), logs.resolve("server.log"));
        admin = new FederationClient(server.url(), server.adminToken());
    }

    /** Its label {@code env} is its name. */
    SimulatedMember join(String name, Machine... nodes) {
        admin.registerCluster(name, ClusterChange.labelled(Map.of("env", name, SimulatedMember.LABEL, "true")));
        SimulatedMember member = new SimulatedMember(name, time, Duration.ofDays(1));
        Stream.of(nodes).forEach(member::addNode);
        String token = admin.issueToken(TokenRequest.agent(name)).token();
        Agent agent = new Agent(AgentSettings.of(server.url(), token), member);
        agents.add(agent);
        agent.start();
        eventually().until(() -> admin.cluster(name).state() == ClusterState.READY);
        return member;
    }

    IssuedToken token(String role, String namespace) {
        return admin.issueToken(new TokenRequest(role, List.of(namespace), null, null));
    }

    void submit(String namespace, String name, String manifest) {
        admin.submit(namespace, name, manifest.getBytes(StandardCharsets.UTF_8), PlacementOverrides.NONE);
    }

    /** Sends JSON as the admin, to a path below {@code /api/v1}. */
    void put(String path, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + "/api/v1" + path))
                .header("Authorization", "Bearer " + server.adminToken())
                .PUT(HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> reply = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    }

    @Override
    public void close() {
        agents.forEach(Agent::close);
        time.close();
        server.close();
    }
}
