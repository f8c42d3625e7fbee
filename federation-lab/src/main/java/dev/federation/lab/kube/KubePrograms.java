package dev.federation.lab.kube;

import dev.federation.lab.process.Directories;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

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
        Path prefix = cache(environment).resolve("federation/kube-" + VERSION);
        KubePrograms programs = new KubePrograms(prefix.resolve("bin"));
        if (!programs.missing().isEmpty()) {
            Path micromamba = micromamba(environment);
            progress.accept("Installing Kubernetes " + VERSION + " and etcd from conda-forge into " + prefix);
            programs.install(micromamba, prefix);
        }
        return programs;
    }

    public String path(String program) {
        return directory.resolve(program).toString();
    }

    private List<String> missing() {
        return NEEDED.stream()
                .filter(program -> !Files.isExecutable(directory.resolve(program)))
                .toList();
    }

    private static Path cache(Map<String, String> environment) {
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache)).toAbsolutePath();
    }

    private static Path micromamba(Map<String, String> environment) throws Unavailable {
        return Pattern.compile(":")
                .splitAsStream(environment.getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, "micromamba"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new Unavailable("Kubernetes' programs are not installed"));
    }

    /** Installs beside the prefix and then renames, so that an install that is cut short is never taken for one. */
    private void install(Path micromamba, Path prefix) throws Unavailable {
        Path partial = Path.of(prefix + ".partial");
        Path log = Path.of(prefix + ".log");
        List<String> command =
                new ArrayList<>(List.of(micromamba.toString(), "create", "-y", "-p", partial.toString()));
        command.addAll(List.of("--override-channels", "-c", "conda-forge"));
        command.addAll(PACKAGES);
        try {
            Files.createDirectories(prefix.getParent());
            try (FileChannel turn =
                    FileChannel.open(Path.of(prefix + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                turn.lock();
                if (missing().isEmpty()) {
                    return;
                }
                Directories.delete(partial);
                Process install = new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
                if (install.onExit().join().exitValue() != 0) {
                    throw new Unavailable("micromamba could not install Kubernetes' programs; see " + log);
                }
                Directories.delete(prefix);
                Files.move(partial, prefix);
            }
        } catch (IOException e) {
            throw new Unavailable("Kubernetes' programs could not be installed into " + prefix + ": " + e);
        }
    }
}
