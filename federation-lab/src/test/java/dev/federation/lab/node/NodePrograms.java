package dev.federation.lab.node;

import com.sun.security.auth.module.UnixSystem;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.process.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a real node needs of this machine. */
public record NodePrograms(KubePrograms kubernetes, Path networkPlugins) {
    private static final List<String> ON_THE_PATH = List.of("unshare", "ip", "containerd", "ctr", "runc", "busybox");

    /** This machine cannot run a node. The message says why. */
    public static final class Unavailable extends Exception {
        private static final long serialVersionUID = 1;

        private Unavailable(String cause) {
            super("Real containers cannot run here: " + cause);
        }
    }

    public static NodePrograms find() throws Unavailable, IOException {
        if (!System.getProperty("os.name").equals("Linux") || new UnixSystem().getUid() != 0) {
            throw new Unavailable("they need Linux and root.");
        }
        for (String program : ON_THE_PATH) {
            Installed.find(program).orElseThrow(() -> lacking(program + " on the PATH"));
        }
        if (isLinkedDynamically(Installed.find("busybox").orElseThrow())) {
            throw lacking("statically linked busybox");
        }
        Path networkPlugins = Stream.of(Path.of("/usr/lib/cni"), Path.of("/opt/cni/bin"))
                .filter(directory -> Files.isExecutable(directory.resolve("bridge")))
                .findFirst()
                .orElseThrow(() -> lacking("CNI plugin named bridge"));
        KubePrograms kubernetes;
        try {
            kubernetes = KubePrograms.find(System.getenv(), System.err::println);
        } catch (KubePrograms.Unavailable e) {
            throw new Unavailable(e.getMessage());
        }
        if (!Files.isExecutable(Path.of(kubernetes.path("kubelet")))) {
            throw new Unavailable("there is no kubelet in " + kubernetes.directory() + ".");
        }
        return new NodePrograms(kubernetes, networkPlugins);
    }

    private static Unavailable lacking(String what) {
        return new Unavailable("there is no " + what + ". On Debian, install containerd, runc,"
                + " containernetworking-plugins, busybox-static and iproute2.");
    }

    private static boolean isLinkedDynamically(Path program) throws IOException {
        Process ldd = new ProcessBuilder("ldd", program.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        return ldd.onExit().join().exitValue() == 0;
    }
}
