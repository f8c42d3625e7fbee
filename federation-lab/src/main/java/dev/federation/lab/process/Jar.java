package dev.federation.lab.process;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs that the build packages. */
public enum Jar {
    SERVER("federation-server/target/federation-server.jar"),
    AGENT("cluster-agent/target/cluster-agent.jar"),
    CLI("federation-cli/target/fedctl.jar");

    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    /** Settings that the user may have exported for a real installation, such as its database. */
    private static final Pattern SETTING =
            Pattern.compile("(?i)(FEDERATION|SPRING|SERVER|MANAGEMENT)[_.].*|KUBECONFIG");

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final String path;

    Jar(String path) {
        this.path = path;
    }

    /** Runs it on this JDK, tuned to start fast. */
    public List<String> command(Path repository) {
        return command(repository, QUICK_START);
    }

    private List<String> command(Path repository, List<String> jvmFlags) {
        Path jar = repository.resolve(path);
        if (!Files.exists(jar)) {
            throw new IllegalStateException(jar + " is missing; build it with: mvn -DskipTests package");
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.of(List.of(java), jvmFlags, List.of("-jar", jar.toString()))
                .flatMap(List::stream)
                .toList();
    }

    /** Settings travel in the environment, where other users cannot read a token. */
    public Program program(Path repository, List<String> jvmFlags, Map<String, String> settings, Path log) {
        Program program = new Program(
                Path.of(path).getFileName().toString(), command(repository, jvmFlags), log, Program.Orphaned.TERM);
        program.environment().keySet().removeIf(SETTING.asMatchPredicate());
        program.environment().putAll(settings);
        return program;
    }

    static boolean isReady(int managementPort) {
        HttpRequest probe = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + managementPort + "/actuator/health/readiness"))
                .timeout(Duration.ofSeconds(5))
                .build();
        return HTTP.sendAsync(probe, HttpResponse.BodyHandlers.discarding())
                .handle((reply, failure) -> failure == null && reply.statusCode() == 200)
                .join();
    }
}
