package dev.federation.lab.node;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.Program;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.nio.file.Path;
import java.util.List;

/** A kubelet with its containerd. It starts only inside an {@link Enclosure}, and ends with it. */
public final class RealNode {
    /** The node has this image and the next, and can pull no other. */
    public static final String IMAGE = "lab.invalid/busybox:1";

    public static final String PAUSE_IMAGE = "lab.invalid/pause:1";

    private RealNode() {}

    /** Returns once the node is ready. */
    public static void join(KubeControlPlane plane, String name, NodePrograms programs, Path log) {
        // A deletion is now the real kubelet's to confirm, once the containers have stopped.
        plane.kubelet().confirmDeletions(false);
        Program program = new Program(
                "kubelet",
                List.of(
                        "unshare",
                        "--mount",
                        "sh",
                        Enclosure.script("node.sh"),
                        name,
                        programs.kubernetes().path("kubelet"),
                        plane.kubeconfig().toString(),
                        programs.networkPlugins().toString(),
                        IMAGE,
                        PAUSE_IMAGE),
                log,
                Program.Orphaned.KILL);
        program.start();
        program.awaitReady(() -> {
            Node node = plane.client().nodes().withName(name).get();
            return node != null && Readiness.isNodeReady(node);
        });
    }
}
