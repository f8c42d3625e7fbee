package dev.federation.lab.process;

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

/** Programs from conda-forge, kept in the user's cache. */
public final class Conda {
    private Conda() {}

    /** The directory that holds the needed programs. If one is missing, micromamba installs the packages first. */
    public static Path bin(
            String name,
            List<String> packages,
            List<String> needed,
            Map<String, String> environment,
            Consumer<String> progress)
            throws IOException {
        Path prefix = cache(environment).resolve("federation").resolve(name);
        if (!holds(prefix, needed)) {
            Path micromamba = micromamba(environment);
            progress.accept("Installing " + String.join(", ", packages) + " from conda-forge into " + prefix);
            Files.createDirectories(prefix.getParent());
            try (FileChannel turn =
                    FileChannel.open(Path.of(prefix + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                turn.lock();
                if (!holds(prefix, needed)) {
                    install(micromamba, prefix, packages);
                }
            }
        }
        return prefix.resolve("bin");
    }

    private static boolean holds(Path prefix, List<String> programs) {
        return programs.stream()
                .allMatch(program -> Files.isExecutable(prefix.resolve("bin").resolve(program)));
    }

    private static Path cache(Map<String, String> environment) {
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache)).toAbsolutePath();
    }

    private static Path micromamba(Map<String, String> environment) throws IOException {
        return Pattern.compile(":")
                .splitAsStream(environment.getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, "micromamba"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IOException("there is no micromamba"));
    }

    /** Installs beside the prefix and then renames, so that an install that is cut short is never taken for one. */
    private static void install(Path micromamba, Path prefix, List<String> packages) throws IOException {
        Path partial = Path.of(prefix + ".partial");
        Path log = Path.of(prefix + ".log");
        List<String> command =
                new ArrayList<>(List.of(micromamba.toString(), "create", "-y", "-p", partial.toString()));
        command.addAll(List.of("--override-channels", "-c", "conda-forge"));
        command.addAll(packages);
        Directories.delete(partial);
        Process install = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (install.onExit().join().exitValue() != 0) {
            throw new IOException("micromamba could not install them; see " + log);
        }
        Directories.delete(prefix);
        Files.move(partial, prefix);
    }
}
