package dev.federation.api.client;

import dev.federation.api.client.WaitResult.Outcome;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.EventView;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls one server with one token. It is safe to share between threads. Every call blocks, is not retried, and throws
 * {@link FederationException} if it fails. Lists come whole: the client follows their pages.
 */
public final class FederationClient {
    /** Below the idle limit of common load balancers. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(50);

    private static final int REQUEST_TIMEOUT = 408;
    private static final int FAILED_DEPENDENCY = 424;

    private final Transport transport;

    public FederationClient(URI server, String token) {
        this(server, token, null);
    }

    /**
     * Connects to nothing until the first call.
     *
     * @param server the URL without {@code /api/v1}
     * @param caFile PEM certificates to trust instead of the JDK's
     * @throws IllegalArgumentException if one of the three is unusable
     */
    public FederationClient(URI server, String token, @Nullable Path caFile) {
        this.transport = new Transport(server, token, caFile);
    }

    /** Registers the cluster, or changes it. */
    public ClusterView registerCluster(String name, ClusterChange change) {
        return transport.sendJson("PUT", Route.of("clusters", name), change).as(ClusterView.class);
    }

    public ClusterView cluster(String name) {
        return transport.send("GET", Route.of("clusters", name)).as(ClusterView.class);
    }

    public List<ClusterView> clusters() {
        return all(Route.of("clusters"), ClusterView.class);
    }

    public IssuedToken issueToken(TokenRequest request) {
        return transport.sendJson("POST", Route.of("tokens"), request).as(IssuedToken.class);
    }

    /** Submits a manifest of YAML or JSON. Sending the same one again has no effect. */
    public WorkloadView submit(String namespace, String name, byte[] manifest, PlacementOverrides overrides) {
        Route route = workloadRoute(namespace, name)
                .with("clusterSelector", overrides.clusterSelector())
                .with("strategy", overrides.strategy())
                .with("check", overrides.checks().isEmpty() ? null : String.join(",", overrides.checks()));
        return transport.send("PUT", route, "application/yaml", manifest).as(WorkloadView.class);
    }

    public WorkloadView workload(String namespace, String name) {
        return transport.send("GET", workloadRoute(namespace, name)).as(WorkloadView.class);
    }

    public List<WorkloadView> workloads(String namespace) {
        return all(Route.of("namespaces", namespace, "workloads"), WorkloadView.class);
    }

    /** Those of every namespace that the token may read. */
    public List<WorkloadView> workloads() {
        return all(Route.of("workloads"), WorkloadView.class);
    }

    /** Returns when the workload reaches the milestone or fails, or after the timeout, which may be of any length. */
    public WaitResult await(String namespace, String name, Milestone milestone, Duration timeout) {
        Route route =
                Route.of("namespaces", namespace, "workloads", name, "wait").with("for", milestone.toString());
        Duration left = timeout;
        while (true) {
            Duration poll = left.compareTo(LONGEST_POLL) < 0 ? left : LONGEST_POLL;
            left = left.minus(poll);
            try {
                Transport.Reply reply = transport.send("GET", route.with("timeout", Durations.format(poll)));
                return new WaitResult(Outcome.REACHED, reply.as(WorkloadView.class));
            } catch (FederationException refused) {
                if (refused.status() == FAILED_DEPENDENCY) {
                    return new WaitResult(Outcome.FAILED, workload(namespace, name));
                }
                if (refused.status() != REQUEST_TIMEOUT) {
                    throw refused;
                }
                if (left.isZero()) {
                    return new WaitResult(Outcome.TIMED_OUT, workload(namespace, name));
                }
            }
        }
    }

    public List<EventView> events(String namespace, String name) {
        return all(Route.of("namespaces", namespace, "workloads", name, "events"), EventView.class);
    }

    /** Starts the deletion. The workload is {@code Deleting} until its members confirm. */
    public void delete(String namespace, String name) {
        transport.send("DELETE", workloadRoute(namespace, name));
    }

    /** Defines or changes a check. The definition has its {@code type}, {@code required}, and the type's settings. */
    public void defineCheck(String namespace, String name, Map<String, ?> definition) {
        transport.sendJson("PUT", Route.of("namespaces", namespace, "checks", name), definition);
    }

    public void deleteCheck(String namespace, String name) {
        transport.send("DELETE", Route.of("namespaces", namespace, "checks", name));
    }

    /** Answers an external check, for the revision that was looked at. */
    public WorkloadView answerCheck(
            String namespace, String name, String check, int revision, CheckOutcome outcome, String message) {
        return transport
                .sendJson(
                        "PUT",
                        Route.of("namespaces", namespace, "workloads", name, "checks", check),
                        Map.of("revision", revision, "outcome", outcome, "message", message))
                .as(WorkloadView.class);
    }

    private static Route workloadRoute(String namespace, String name) {
        return Route.of("namespaces", namespace, "workloads", name);
    }

    private <T> List<T> all(Route route, Class<T> type) {
        List<T> items = new ArrayList<>();
        String next = null;
        do {
            Page<T> page = transport.send("GET", route.with("continue", next)).asPageOf(type);
            items.addAll(page.items());
            next = page.next();
        } while (next != null && !next.isEmpty());
        return List.copyOf(items);
    }
}
