package dev.federation.lab.kube;

import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The four programs of one control plane, with their flags. */
record ControlPlaneComponents(Program etcd, Program apiServer, Program scheduler, Program controllers) {
    static ControlPlaneComponents of(
            KubePrograms programs, PlaneFiles files, int apiPort, Path logs, List<String> extraApiServerFlags) {
        BiFunction<String, List<String>, Program> program = (name, flags) -> new Program(
                name,
                Stream.concat(Stream.of(programs.path(name)), flags.stream()).toList(),
                logs.resolve(name + ".log"),
                Program.Orphaned.KILL);
        String etcdUrl = "http://127.0.0.1:" + Ports.free();
        return new ControlPlaneComponents(
                program.apply("etcd", etcdFlags(files, etcdUrl)),
                program.apply(
                        "kube-apiserver",
                        Stream.concat(apiServerFlags(files, etcdUrl, apiPort).stream(), extraApiServerFlags.stream())
                                .toList()),
                program.apply("kube-scheduler", List.of("--secure-port=0", "--config=" + files.schedulerConfig())),
                program.apply("kube-controller-manager", controllerFlags(files)));
    }

    void kill() {
        List.of(controllers, scheduler, apiServer, etcd).forEach(Program::kill);
    }

    private static List<String> etcdFlags(PlaneFiles files, String url) {
        String peerUrl = "http://127.0.0.1:" + Ports.free();
        return List.of(
                "--data-dir=" + files.directory().resolve("etcd"),
                "--listen-client-urls=" + url,
                "--advertise-client-urls=" + url,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl,
                "--unsafe-no-fsync");
    }

    private static List<String> apiServerFlags(PlaneFiles files, String etcdUrl, int port) {
        return List.of(
                "--etcd-servers=" + etcdUrl,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--cert-dir=" + files.directory(),
                "--token-auth-file=" + files.tokens(),
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--service-account-key-file=" + files.serviceAccountKey(),
                "--service-account-signing-key-file=" + files.serviceAccountKey(),
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-cluster-ip-range=10.96.0.0/16",
                // A real node's name does not resolve.
                "--kubelet-preferred-address-types=InternalIP",
                // Nothing here would lift a new node's not-ready taint.
                "--disable-admission-plugins=TaintNodesByCondition",
                // etcd 3.4 cannot report a watch's progress, which streaming lists need.
                "--feature-gates=WatchList=false");
    }

    private static List<String> controllerFlags(PlaneFiles files) {
        return List.of(
                "--kubeconfig=" + files.kubeconfig(),
                "--leader-elect=false",
                "--secure-port=0",
                // No kubelet sends heartbeats, so that controller would evict every pod.
                "--controllers=*,-nodelifecycle",
                "--service-account-private-key-file=" + files.serviceAccountKey(),
                "--root-ca-file=" + files.certificate(),
                // It would create the default one, under /usr.
                "--flex-volume-plugin-dir=" + files.directory().resolve("volume-plugins"),
                "--kube-api-qps=1000",
                "--kube-api-burst=1000");
    }
}
