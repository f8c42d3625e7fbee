package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationException;
import dev.federation.api.client.Submission;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.cli.command.InputFile;
import dev.federation.cli.output.TerminalText;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that send a manifest, and the files that they name. */
final class ManifestOptions {
    private static final Pattern MANIFEST = Pattern.compile("(?s).*\\.(yaml|yml|json)");
    private static final Set<Integer> ABOUT_THE_MANIFEST = Set.of(400, 413, 422);

    @Option(
            names = {"-f", "--filename"},
            required = true,
            paramLabel = "FILE",
            description = "YAML or JSON, a folder of such files, or - for standard input. Repeat it for more.")
    List<Path> paths = new ArrayList<>();

    @Option(
            names = {"-R", "--recursive"},
            description = "Read the folders within a folder too.")
    boolean recursive;

    @Option(
            names = "--cluster-selector",
            paramLabel = "SELECTOR",
            description = "The clusters to choose from, as in env=prod,!spot.")
    @Nullable
    String clusterSelector;

    @Option(names = "--strategy", paramLabel = "STRATEGY", description = "How to choose among those that fit.")
    @Nullable
    String strategy;

    @Option(names = "--check", paramLabel = "CHECK", description = "A check to pass first. Repeat it for more.")
    List<String> checks = new ArrayList<>();

    private final ManifestFiles files = new ManifestFiles();

    /** Reads the files. Call it once, before the other methods. */
    ManifestFiles read(InputStream stdin, PrintWriter err) {
        try {
            for (Path path : paths) {
                for (Path file : !InputFile.isStdin(path) && Files.isDirectory(path) ? filesIn(path) : List.of(path)) {
                    InputFile input = InputFile.read(file, stdin);
                    files.add(input.name, input.content);
                }
            }
        } catch (IOException | UncheckedIOException unreadable) {
            throw new IllegalArgumentException("cannot read the manifest: " + unreadable.getMessage(), unreadable);
        }
        files.warnings().forEach(warning -> TerminalText.warn(err, warning));
        return files;
    }

    Submission submission(boolean uniqueNames, boolean rerun) {
        return new Submission(
                files.body(), new PlacementOverrides(clusterSelector, strategy, checks), uniqueNames, rerun);
    }

    boolean overridesThePlacement() {
        return clusterSelector != null || strategy != null || !checks.isEmpty();
    }

    /** Makes the call. If the server rejects the manifest, the error names the file and its own line. */
    <T> T send(Supplier<T> call) {
        try {
            return call.get();
        } catch (FederationException refused) {
            if (!ABOUT_THE_MANIFEST.contains(refused.status())) {
                throw refused;
            }
            throw new IllegalArgumentException(files.locate(String.valueOf(refused.getMessage())), refused);
        }
    }

    void warn(@Nullable List<String> warnings, PrintWriter err) {
        if (warnings != null) {
            warnings.forEach(warning -> TerminalText.warn(err, files.locate(warning)));
        }
    }

    private List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> entries =
                Files.walk(folder, recursive ? Integer.MAX_VALUE : 1, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> found = entries.filter(
                            entry -> MANIFEST.matcher(entry.toString()).matches() && !Files.isDirectory(entry))
                    .sorted()
                    .toList();
            if (found.isEmpty()) {
                throw new IllegalArgumentException(folder + " holds no .yaml, .yml or .json file");
            }
            return found;
        }
    }
}
