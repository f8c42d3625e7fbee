package dev.federation.api.client;

import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.net.PlainHttp;
import dev.federation.api.net.Proxies;
import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.EventView;
import dev.federation.api.rest.Explanation;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.Remains;
import dev.federation.api.rest.RevisionView;
import dev.federation.api.rest.Strays;
import dev.federation.api.rest.WorkloadView;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A client for one server and one identity. It is safe to share between threads. Every call blocks, and throws {@link
 * FederationException} if it fails. Lists are complete: the client fetches every page.
 */
public final class FederationClient {
    private static final int NO_CONTENT = 204;
    private static final int NOT_FOUND = 404;
    private static final int GONE = 410;

    final Transport transport;
    final Retries retries;

    public FederationClient(URI server, String token) {
        this(server, token, null);
    }

    /**
     * Connects to nothing until the first call.
     *
     * @param server the URL without {@code /api/v1}
     * @param caFile PEM certificates to trust instead of the JDK's
     * @throws IllegalArgumentException if an argument is unusable, or the URL is plain {@code http} to another machine
     *     and the variable {@link PlainHttp#VARIABLE} does not allow that
     */
    public FederationClient(URI server, String token, @Nullable Path caFile) {
        this(server, TokenSource.of(token), caFile, Proxies.NONE);
    }

    /**
     * With a token that may be renewed, and with proxies, as from {@code Proxies.of(System::getenv)}. The JDK sends a
     * proxy's password only if it was started with {@code -Djdk.http.auth.tunneling.disabledSchemes=}.
     */
    public FederationClient(URI server, TokenSource tokens, @Nullable Path caFile, Proxies proxies) {
        this(server, tokens, caFile, proxies, PlainHttp.of(System::getenv));
    }

    /** Lets the caller say where plain {@code http} is allowed, instead of {@link PlainHttp#VARIABLE}. */
    public FederationClient(
            URI server, TokenSource tokens, @Nullable Path caFile, Proxies proxies, PlainHttp plainHttp) {
        this(new Transport(server, tokens, caFile, proxies), Retries.NONE);
        plainHttp.check(server);
    }

    private FederationClient(Transport transport, Retries retries) {
        this.transport = transport;
        this.retries = retries;
    }

    /**
     * Returns a client that retries while the server is unavailable. It retries after a 429 for the same time, instead
     * of 30 seconds. These calls are not retried after an outage, because a repeat could have another effect: {@link
     * #issueToken}, {@link #reschedule}, {@link #resume} and {@link #deleteStrays}.
     */
    public FederationClient with(Retries wanted) {
        return new FederationClient(new Transport(transport, wanted), wanted);
    }

    /** Registers the cluster, or changes it. */
    public ClusterView registerCluster(String name, ClusterChange change) {
        return put(RequestPath.of("clusters", name), change).as(ClusterView.class);
    }

    public ClusterView cluster(String name) {
        return get(RequestPath.of("clusters", name)).as(ClusterView.class);
    }

    public List<ClusterView> clusters() {
        return all(RequestPath.of("clusters"), ClusterView.class);
    }

    /** Cordons the cluster, and starts to move its services away. Calling again shows what is left. */
    public Drain drain(String cluster) {
        return new RetryLoop(retries)
                .call(() -> transport.send("POST", RequestPath.of("clusters", cluster, "drain")))
                .as(Drain.class);
    }

    /** With {@code force}, unfinished workloads that are there fail. */
    public void deleteCluster(String name, boolean force) {
        remove(RequestPath.of("clusters", name).flag("force", force));
    }

    /** Deletes the cluster by force, and returns what may remain there. */
    public Remains abandonCluster(String name) {
        Transport.Reply reply = remove(RequestPath.of("clusters", name).flag("force", true))
                .orElseThrow(() -> new FederationException(
                        NOT_FOUND,
                        "cluster " + name
                                + " is gone; if an earlier try removed it, the list of what may remain there was lost",
                        null));
        return reply.status() == NO_CONTENT ? new Remains(List.of()) : reply.as(Remains.class);
    }

    /**
     * All of the federation's objects in the cluster that no workload owns. The pages are large, because the server
     * reads the cluster again for each page.
     */
    public Strays strays(String cluster) {
        RequestPath path = RequestPath.of("clusters", cluster, "strays").with("limit", "5000");
        Strays page = get(path).as(Strays.class);
        List<Strays.Stray> items = new ArrayList<>(page.items());
        while (page.next() != null) {
            page = get(path.with("continue", page.next())).as(Strays.class);
            items.addAll(page.items());
        }
        return new Strays(List.copyOf(items), page.unchecked(), null);
    }

    /** Deletes the strays that have these UIDs, with their pods. */
    public void deleteStrays(String cluster, List<String> uids) {
        transport.send("DELETE", RequestPath.of("clusters", cluster, "strays").with("uid", String.join(",", uids)));
    }

    public NamespaceView changeNamespace(String name, NamespaceChange change) {
        return put(RequestPath.of("namespaces", name), change).as(NamespaceView.class);
    }

    public NamespaceView namespace(String name) {
        return get(RequestPath.of("namespaces", name)).as(NamespaceView.class);
    }

    /** The namespaces that have settings, use resources or have waiting workloads. */
    public List<NamespaceView> namespaces() {
        return all(RequestPath.of("namespaces"), NamespaceView.class);
    }

    public TokenSummary token(String id) {
        return get(RequestPath.of("tokens", id)).as(TokenSummary.class);
    }

    public List<TokenSummary> tokens() {
        return all(RequestPath.of("tokens"), TokenSummary.class);
    }

    public void revokeToken(String id) {
        remove(RequestPath.of("tokens", id));
    }

    public IssuedToken issueToken(TokenRequest request) {
        return transport.sendJson("POST", RequestPath.of("tokens"), request).as(IssuedToken.class);
    }

    /** Submits a manifest of YAML or JSON. Sending the same one again has no effect. */
    public WorkloadView submit(String namespace, String name, byte[] manifest, PlacementOverrides overrides) {
        return submit(namespace, name, new Submission(manifest, overrides, false, false));
    }

    /** Without a name, the server takes one from the first runnable. */
    public WorkloadView submit(String namespace, @Nullable String name, Submission submission) {
        RequestPath path =
                name == null ? RequestPath.of("namespaces", namespace, "workloads") : workloadPath(namespace, name);
        return new RetryLoop(retries)
                .call(transport.idempotentCall(
                        name == null ? "POST" : "PUT", submission.query(path), submission.manifest()))
                .as(WorkloadView.class);
    }

    /**
     * Says where a manifest would go, and changes nothing. With {@code nodes}, also lists the nodes that fit the first
     * pod.
     */
    public Explanation explain(String namespace, Submission submission, boolean nodes) {
        RequestPath path = submission
                .query(RequestPath.of("namespaces", namespace, "explain"))
                .flag("nodes", nodes);
        return new RetryLoop(retries)
                .call(() -> transport.send("POST", path, "application/yaml", submission.manifest()))
                .as(Explanation.class);
    }

    public WorkloadView workload(String namespace, String name) {
        return get(workloadPath(namespace, name)).as(WorkloadView.class);
    }

    public List<WorkloadView> workloads(String namespace) {
        return workloads(WorkloadQuery.in(namespace));
    }

    public List<WorkloadView> workloads(WorkloadQuery query) {
        return all(query.path(), WorkloadView.class);
    }

    /** Calls the listener for every matching workload and then for each change, until the listener throws. */
    public void watch(WorkloadQuery query, Consumer<WorkloadEvent> listener) {
        // A resumed watch reports every changed workload that does not match, even one that never matched.
        Set<String> shown = new HashSet<>();
        while (true) {
            EventStream events = new EventStream(transport, query.path().flag("watch", true), retries, null);
            try (events) {
                while (true) {
                    WorkloadEvent event = WorkloadEvent.of(events.next());
                    String key = event.namespace() + "/" + event.name();
                    if (event.workload() != null) {
                        shown.add(key);
                        listener.accept(event);
                    } else if (shown.remove(key)) {
                        listener.accept(event);
                    }
                }
            } catch (FederationException failure) {
                // A 410 means that the server's data went back in time, as after a restore. Start the watch again.
                if (failure.status() != GONE || events.lastId() == null) {
                    throw failure;
                }
            }
        }
    }

    /**
     * Opens the logs after the {@link LogStream#position} of an earlier stream, or from the start if {@code after} is
     * null.
     */
    public LogStream logs(String namespace, String name, LogQuery query, @Nullable String after) {
        RequestPath path = query.query(RequestPath.of("namespaces", namespace, "workloads", name, "logs"));
        return new LogStream(new EventStream(transport, path, retries, after));
    }

    /** Returns when the workload reaches the milestone or fails, or after the timeout, which may be of any length. */
    public WaitResult await(String namespace, String name, Milestone milestone, Duration timeout) {
        return new LongPoll(transport, retries, () -> workload(namespace, name))
                .await(
                        RequestPath.of("namespaces", namespace, "workloads", name, "wait")
                                .with("for", milestone.toString()),
                        timeout);
    }

    /** Stops the workload as {@code Failed}. If a revision is given and is not the latest, the call fails with 409. */
    public WorkloadView cancel(String namespace, String name, @Nullable Integer revision) {
        return cancel(namespace, name, revision, false);
    }

    /** With {@code keepServing}, the call fails with 409 if it would take down a workload that is serving. */
    public WorkloadView cancel(String namespace, String name, @Nullable Integer revision, boolean keepServing) {
        RequestPath path = RequestPath.of("namespaces", namespace, "workloads", name, "cancel")
                .flag("keepServing", keepServing)
                .with("revision", revision == null ? null : revision.toString());
        return new RetryLoop(retries).call(() -> transport.send("POST", path)).as(WorkloadView.class);
    }

    /** Releases a workload that is held after a database restore, to continue from its restored state. */
    public WorkloadView resume(String namespace, String name) {
        return transport
                .send("POST", RequestPath.of("namespaces", namespace, "workloads", name, "resume"))
                .as(WorkloadView.class);
    }

    /** Starts the move to another cluster. */
    public void reschedule(String namespace, String name, boolean force) {
        transport.send(
                "POST",
                RequestPath.of("namespaces", namespace, "workloads", name, "reschedule")
                        .flag("force", force));
    }

    /** The revisions that the server still keeps, oldest first. */
    public List<RevisionView> revisions(String namespace, String name) {
        return all(RequestPath.of("namespaces", namespace, "workloads", name, "revisions"), RevisionView.class);
    }

    /** Submits an earlier revision's content as a new revision. Null means the revision before the latest. */
    public WorkloadView rollBack(String namespace, String name, @Nullable Integer revision) {
        RequestPath path = RequestPath.of("namespaces", namespace, "workloads", name, "rollback")
                .with("revision", revision == null ? null : revision.toString());
        return new RetryLoop(retries)
                .call(transport.idempotentCall("POST", path, new byte[0]))
                .as(WorkloadView.class);
    }

    public List<EventView> events(String namespace, String name) {
        return all(RequestPath.of("namespaces", namespace, "workloads", name, "events"), EventView.class);
    }

    /** Starts the deletion. The workload is {@code Deleting} until its members confirm. */
    public void delete(String namespace, String name) {
        delete(namespace, name, false);
    }

    /**
     * With {@code force}, the workload is gone at once, and its objects stay in a cluster whose agent is disconnected.
     */
    public void delete(String namespace, String name, boolean force) {
        remove(workloadPath(namespace, name).flag("force", force));
    }

    /** The check's name, {@code type} and {@code required}. An admin also gets the settings of its type. */
    public JsonNode check(String namespace, String name) {
        return get(RequestPath.of("namespaces", namespace, "checks", name)).as(JsonNode.class);
    }

    public List<JsonNode> checks(String namespace) {
        return all(RequestPath.of("namespaces", namespace, "checks"), JsonNode.class);
    }

    /** Defines or changes a check. The definition has its {@code type}, {@code required}, and the type's settings. */
    public void defineCheck(String namespace, String name, Map<String, ?> definition) {
        put(RequestPath.of("namespaces", namespace, "checks", name), definition);
    }

    public void deleteCheck(String namespace, String name) {
        remove(RequestPath.of("namespaces", namespace, "checks", name));
    }

    /** Answers an external check, for the revision that the caller reviewed. */
    public WorkloadView answerCheck(
            String namespace, String name, String check, int revision, CheckOutcome outcome, String message) {
        return put(
                        RequestPath.of("namespaces", namespace, "workloads", name, "checks", check),
                        Map.of("revision", revision, "outcome", outcome, "message", message))
                .as(WorkloadView.class);
    }

    /** The newest entries of the audit trail, newest first. */
    public List<AuditEntry> audit(AuditQuery query, int most) {
        return first(most, query.path().with("limit", Integer.toString(most)), AuditEntry.class);
    }

    private Transport.Reply get(RequestPath path) {
        return new RetryLoop(retries).call(() -> transport.send("GET", path));
    }

    private Transport.Reply put(RequestPath path, Object body) {
        return new RetryLoop(retries).call(() -> transport.sendJson("PUT", path, body));
    }

    /** Empty if the object is not found after an earlier try that may have deleted it. */
    private Optional<Transport.Reply> remove(RequestPath path) {
        RetryLoop retryLoop = new RetryLoop(retries);
        while (true) {
            try {
                return Optional.of(transport.send("DELETE", path));
            } catch (FederationException failure) {
                if (failure.status() == NOT_FOUND && retryLoop.hasReachedTheServer()) {
                    return Optional.empty();
                }
                retryLoop.pauseOrThrow(failure);
            }
        }
    }

    private static RequestPath workloadPath(String namespace, String name) {
        return RequestPath.of("namespaces", namespace, "workloads", name);
    }

    private <T> List<T> all(RequestPath path, Class<T> type) {
        return first(Integer.MAX_VALUE, path, type);
    }

    private <T> List<T> first(int most, RequestPath path, Class<T> type) {
        List<T> items = new ArrayList<>();
        String next = null;
        do {
            Page<T> page = get(path.with("continue", next)).asPageOf(type);
            items.addAll(page.items());
            next = page.next();
        } while (next != null && !next.isEmpty() && items.size() < most);
        return items.stream().limit(most).toList();
    }
}
