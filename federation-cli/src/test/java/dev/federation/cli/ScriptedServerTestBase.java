package dev.federation.cli;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Runs fedctl in this JVM against a {@link ScriptedServer}. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class ScriptedServerTestBase {
    public static final String WORKLOADS = "/api/v1/namespaces/default/workloads";
    public static final String END = "event:end\ndata:\n\n";

    public final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    public final StringWriter err = new StringWriter();
    public final Map<String, String> environment = new HashMap<>();
    public String stdin = "kind: Pod";
    public boolean onTerminal;
    public ScriptedServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new ScriptedServer();
        environment.putAll(server.environment());
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    public int fedctl(String... arguments) {
        return Fedctl.commandLine(
                        environment,
                        new ByteArrayInputStream(stdin.getBytes(StandardCharsets.UTF_8)),
                        stdout,
                        () -> onTerminal)
                .setErr(new PrintWriter(err))
                .execute(arguments);
    }

    /** Standard output, with each byte as one character. */
    public String out() {
        return stdout.toString(StandardCharsets.ISO_8859_1);
    }

    public static String workload(String phase, String moreFields) {
        return """
                {"namespace": "default", "name": "build", "revision": 2, "phase": "%s",
                 "replicas": 3, "readyReplicas": 1,
                 "placements": [{"cluster": "east", "replicas": 3, "readyReplicas": 1}]%s}
                """.formatted(phase, moreFields);
    }
}
