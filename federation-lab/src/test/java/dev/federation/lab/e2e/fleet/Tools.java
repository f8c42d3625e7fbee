package dev.federation.lab.e2e.fleet;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The real kubectl and Helm, which know only this control plane and this home directory. */
record Tools(KubeControlPlane plane, Path home) {
    String kubectl(String... arguments) {
        return run(0, "kubectl", arguments);
    }

    String helm(String... arguments) {
        return run(0, "helm", arguments);
    }

    String run(int exitCode, String program, String... arguments) {
        try {
            List<String> words = new ArrayList<>();
            words.add(programs().path(program));
            words.add("--kubeconfig=" + plane.kubeconfig());
            words.addAll(List.of(arguments));
            return Command.run(exitCode, Map.of("HOME", home.toString()), words);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    KubePrograms programs() {
        try {
            return KubePrograms.find(System.getenv(), System.err::println);
        } catch (KubePrograms.Unavailable e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns its path. */
    String file(String name, String content) throws IOException {
        return Files.writeString(home.resolve(name), content).toString();
    }
}
