package dev.federation.lab.bench;

import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A plane's kube-scheduler with its default profile, and with its metrics on loopback. */
final class MeteredScheduler implements AutoCloseable {

    private static final String ALGORITHM = "scheduler_scheduling_algorithm_duration_seconds";

    private final Program program;
    private final Http metrics;

    /** It takes the place of the plane's own, and borrows the API server's certificate. */
    MeteredScheduler(Workbench bench, Plane plane) throws KubePrograms.Unavailable {
        plane.programs.stopScheduler();
        Path files = plane.programs.kubeconfig().getParent();
        int port = Ports.free();
        program = new Program(
                "kube-scheduler",
                List.of(
                        bench.programs().path("kube-scheduler"),
                        "--config=" + files.resolve("scheduler.yaml"),
                        "--bind-address=127.0.0.1",
                        "--secure-port=" + port,
                        "--tls-cert-file=" + files.resolve("apiserver.crt"),
                        "--tls-private-key-file=" + files.resolve("apiserver.key"),
                        "--authorization-always-allow-paths=/metrics"),
                bench.logs.resolve("metered-scheduler.log"),
                Program.Orphaned.KILL);
        metrics = new Http("https://127.0.0.1:" + port, "", plane.api.tls());
        program.start();
    }

    /** The mean time of its algorithm while the work runs, in microseconds. It must have bound a pod before. */
    double meanDuring(Runnable work) {
        String before = metrics.send("GET", "/metrics", "");
        work.run();
        String after = metrics.send("GET", "/metrics", "");
        ToDoubleFunction<String> rise = series -> Http.metric(after, series) - Http.metric(before, series);
        return 1e6 * rise.applyAsDouble(ALGORITHM + "_sum") / rise.applyAsDouble(ALGORITHM + "_count");
    }

    @Override
    public void close() {
        program.kill();
    }
}
