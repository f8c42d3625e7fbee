package dev.federation.lab.e2e.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.api.client.WaitResult;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.member.Timeline;
import dev.federation.lab.process.Directories;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Clients and the agent reach the server through a load balancer that cuts every request short. */
@Timeout(300)
class CutRequestsIT {
    private static final Duration CUT_AFTER = Duration.ofSeconds(3);

    @AutoClose
    private final RealTime time = new RealTime();

    /** What the container has printed, each line with its time. */
    private final List<String> printed = new CopyOnWriteArrayList<>();

    private final CompletableFuture<Void> finish = new CompletableFuture<>();

    @Test
    void waitsLogsWatchesAndTheAgentGoOnAndNobodyNotices(@TempDir Path files) throws IOException {
        Path log = Directories.emptied(Path.of("target/logs/cut-requests")).resolve("server.log");
        try (ProbedServer server = ProbedServer.embedded(List.of(), files.resolve("data"), log);
                CuttingProxy proxy = new CuttingProxy(server.admin.server().getPort(), CUT_AFTER)) {
            server.awaitReady();
            Pipeline user = new Pipeline(new Api(proxy.url(), server.admin.token()), "ci", files);
            try (Agent agent = server.join("east", member(), proxy.url())) {
                // The start of a log counts as whole only if its first line is early.
                printed.add(Instant.now() + " line 0\n");
                Path job = Files.writeString(files.resolve("job.yaml"), Manifests.job("build", "1"));
                Pipeline.Step run = user.fedctl("run", "-f", job.toString(), "--name", "build");
                Fleet.eventually()
                        .until(() -> server.admin
                                        .get("/namespaces/ci/workloads/build/wait?for=running")
                                        .status()
                                == 200);
                Pipeline.Step watch = user.fedctl("get", "workloads", "--watch");
                CompletableFuture<WaitResult> plainClient = CompletableFuture.supplyAsync(
                        () -> new FederationClient(proxy.url(), server.admin.token())
                                .await("ci", "build", Milestone.DONE, Duration.ofMinutes(4)),
                        task -> new Thread(task).start());
                Fleet.eventually().until(() -> watch.printed().contains("Running"));

                Pipeline.Step tail = user.fedctl("logs", "--follow", "--tail", "0", "build");
                Fleet.eventually().until(() -> proxy.cuts("tailLines=0") > 0);

                long before = proxy.cuts("/logs");
                Fleet.eventually().until(() -> {
                    printed.add(Instant.now() + " line " + printed.size() + "\n");
                    return proxy.cuts("/logs") >= before + 4
                            && proxy.cuts("watch=true") >= 2
                            && proxy.cuts("/wait") >= 2;
                });
                finish.complete(null);

                assertThat(run.awaitExit(0).lines())
                        .containsExactlyElementsOf(IntStream.range(0, printed.size())
                                .mapToObj(line -> "line " + line)
                                .toList());
                assertThat(run.printed()).endsWith(tail.awaitExit(0));
                assertThat(tail.printed()).contains("line 1\n");
                assertThat(run.command().output()).doesNotContain("Unknown");
                assertThat(plainClient.join().outcome()).isEqualTo(WaitResult.Outcome.REACHED);
                Fleet.eventually().until(() -> watch.printed().contains("Succeeded"));
                assertThat(watch.printed()).containsOnlyOnce("1/1").doesNotContain("Unknown");
                assertThat(server.log())
                        .filteredOn(line -> line.contains("sent a snapshot"))
                        .hasSizeGreaterThan(2);
                assertThat(server.log()).noneMatch(line -> line.contains("Cluster east is Stale"));
                watch.command().close();
                run.command().close();
                tail.command().close();
            }
        }
    }

    /** Its pods run until the test lets them finish, and their log is what the test has printed. */
    private KubeApi member() {
        Duration untilFinished = Duration.ofDays(1);
        SimulatedMember member = new SimulatedMember(
                "east",
                new Timeline() {
                    @Override
                    public Instant instant() {
                        return time.instant();
                    }

                    @Override
                    public void after(Duration delay, Runnable step) {
                        if (delay.equals(untilFinished)) {
                            finish.thenRun(() -> time.after(Duration.ZERO, step));
                        } else {
                            time.after(delay, step);
                        }
                    }
                },
                untilFinished);
        member.addNode(Machine.named("east-1").cpu("8"));
        return (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (self, method, arguments) -> {
                    try {
                        return method.getName().equals("readLog")
                                ? new GrowingLog((PodLogQuery) arguments[0], (KubeApi.LogListener) arguments[1])
                                : method.invoke(member, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private final class GrowingLog implements KubeApi.LogStream {
        private final PodLogQuery query;
        private final KubeApi.LogListener listener;
        private int next;
        private volatile boolean closed;

        GrowingLog(PodLogQuery query, KubeApi.LogListener listener) {
            this.query = query;
            this.listener = listener;
            time.after(Duration.ZERO, listener::opened);
        }

        @Override
        public void more() {
            time.after(Duration.ofMillis(10), () -> {
                boolean over = finish.isDone() || !query.follow();
                List<String> lines = List.copyOf(printed);
                if (closed) {
                    return;
                }
                if (next < lines.size()) {
                    String text =
                            lines.stream().skip(next).filter(this::isAskedFor).collect(Collectors.joining());
                    next = lines.size();
                    listener.received(text.getBytes(UTF_8));
                } else if (over) {
                    listener.ended(null);
                } else {
                    more();
                }
            });
        }

        /** A kubelet takes the time in whole seconds. */
        private boolean isAskedFor(String line) {
            return query.since() == null
                    || Instant.parse(line.split(" ")[0]).getEpochSecond()
                            >= query.since().getEpochSecond();
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
