package dev.federation.lab.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** Starts the real programs for one benchmark, and ends them in reverse order. */
final class Workbench implements AutoCloseable {

    final Path logs;

    private final Path repository;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    Workbench(Path repository, String benchmark) {
        this.repository = repository;
        logs = Directories.emptied(repository.resolve("federation-lab/target/bench/" + benchmark));
    }

    static String hardware() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "%d cores, %d GiB, Java %s, load average %.1f"
                .formatted(
                        system.getAvailableProcessors(),
                        Math.round(system.getTotalMemorySize() / (double) (1 << 30)),
                        Runtime.version(),
                        system.getSystemLoadAverage());
    }

    static void await(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(10))
                .until(condition);
    }

    /** What is left to do for one round must not slow the round that it is held against. */
    static void awaitIdleCores() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        system.getCpuLoad();
        Awaitility.await("idle cores")
                .pollInterval(Duration.ofMillis(200))
                .atMost(Duration.ofMinutes(2))
                .until(() -> system.getCpuLoad() < 0.2);
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    /** With the flags of the archive's launcher, and these. */
    Server server(String... flags) throws IOException {
        List<String> all = new ArrayList<>(launcherFlags("*"));
        all.addAll(List.of(flags));
        return server(all);
    }

    Server server(List<String> flags) {
        List<String> all = new ArrayList<>(flags);
        all.addAll(profiling("server"));
        Server server = closing(new Server(new ServerProcess(repository, all, logs.resolve("server.log"))));
        server.process().start();
        return server;
    }

    KubePrograms programs() throws KubePrograms.Unavailable {
        return KubePrograms.find(System.getenv(), System.err::println);
    }

    /** Only its API server and scheduler run, which is all that a bare Pod needs. */
    Plane plane(String name, Collection<String> namespaces) throws Exception {
        KubeControlPlane plane = closing(KubeControlPlane.start(name, programs(), logs.resolve(name)));
        plane.stopControllers();
        return new Plane(plane, namespaces);
    }

    /** With the flags of the archive's launcher. */
    AgentProcess agent(Server server, Plane plane) throws IOException {
        return agent(server, plane, launcherFlags("cluster-agent"));
    }

    /** Returns once the plane is a member, and is ready. */
    AgentProcess agent(Server server, Plane plane, List<String> flags) {
        String name = plane.programs.name();
        List<String> all = new ArrayList<>(flags);
        all.addAll(profiling(name));
        AgentProcess agent = closing(new AgentProcess(
                repository,
                all,
                server.process().url(),
                server.register(name),
                plane.programs.kubeconfig(),
                logs.resolve(name + "-agent.log")));
        agent.start();
        agent.awaitJoined(() -> server.readyClusters().contains(name));
        return agent;
    }

    @Override
    public void close() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    private List<String> launcherFlags(String program) throws IOException {
        String launcher = Files.readString(repository.resolve("federation-dist/src/launcher.sh"));
        Matcher flags =
                Pattern.compile(Pattern.quote(program + ") flags='") + "(.*)'").matcher(launcher);
        return List.of(flags.results().findFirst().orElseThrow().group(1).split(" "));
    }

    private List<String> profiling(String program) {
        return Boolean.getBoolean("bench.profile")
                ? List.of(
                        "-XX:FlightRecorderOptions=stackdepth=192",
                        "-XX:StartFlightRecording=settings=profile,filename=" + logs.resolve(program + ".jfr"))
                : List.of();
    }
}
