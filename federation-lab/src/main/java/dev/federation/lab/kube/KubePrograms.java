package dev.federation.lab.kube;

import dev.federation.lab.process.Conda;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A directory that holds etcd and Kubernetes' programs. */
public record KubePrograms(Path directory) {
    private static final String VERSION = "1.34.3";
    private static final List<String> NEEDED =
            List.of("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl", "helm");
    private static final List<String> PACKAGES =
            List.of("kubernetes-server=" + VERSION, "kubernetes-client=" + VERSION, "etcd", "kubernetes-helm");

    /** The programs are not there and could not be installed. The message says how to get them. */
    public static final class Unavailable extends Exception {
        private static final long serialVersionUID = 1;

        private Unavailable(String cause) {
            super(cause + ". Put micromamba on the PATH, or set KUBE_BIN to a directory that holds "
                    + String.join(", ", NEEDED) + " (Kubernetes " + VERSION + ").");
        }
    }

    /**
     * Those in {@code KUBE_BIN}, else those in the user's cache, which is filled from conda-forge on first use.
     *
     * @throws IllegalArgumentException if {@code KUBE_BIN} is set and lacks a program
     */
    public static KubePrograms find(Map<String, String> environment, Consumer<String> progress) throws Unavailable {
        String given = environment.getOrDefault("KUBE_BIN", "");
        if (!given.isEmpty()) {
            KubePrograms programs = new KubePrograms(Path.of(given).toAbsolutePath());
            if (!programs.missing().isEmpty()) {
                throw new IllegalArgumentException(
                        "KUBE_BIN is " + given + ", which lacks " + String.join(", ", programs.missing()));
            }
            return programs;
        }
        try {
            return new KubePrograms(Conda.bin("kube-" + VERSION, PACKAGES, NEEDED, environment, progress));
        } catch (IOException e) {
            throw new Unavailable("Kubernetes' programs are not installed: " + e.getMessage());
        }
    }

    public String path(String program) {
        return directory.resolve(program).toString();
    }

    private List<String> missing() {
        return NEEDED.stream()
                .filter(program -> !Files.isExecutable(directory.resolve(program)))
                .toList();
    }
}
