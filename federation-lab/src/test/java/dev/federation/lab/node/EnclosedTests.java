package dev.federation.lab.node;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import tools.jackson.databind.json.JsonMapper;

/** The JVM inside an {@link Enclosure}. Its arguments are a test class and the file to write the outcomes to. */
final class EnclosedTests implements TestExecutionListener {
    private static final String PARALLEL = "junit.jupiter.execution.parallel.";

    private final List<Outcome> outcomes = new CopyOnWriteArrayList<>();

    record Outcome(String test, boolean passed, String failure) {}

    public static void main(String[] arguments) {
        EnclosedTests listener = new EnclosedTests();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(arguments[0]))
                                .configurationParameter(PARALLEL + "enabled", "true")
                                .configurationParameter(PARALLEL + "mode.default", "concurrent")
                                .configurationParameter(PARALLEL + "config.executor-service", "WORKER_THREAD_POOL")
                                .configurationParameter(PARALLEL + "config.strategy", "fixed")
                                .configurationParameter(PARALLEL + "config.fixed.parallelism", "16")
                                .build(),
                        listener);
        JsonMapper.shared().writeValue(Path.of(arguments[1]), listener.outcomes);
        // The threads of clients would keep it alive.
        System.exit(0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean passed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
        if (test.isTest() || !passed) {
            StringWriter failure = new StringWriter();
            result.getThrowable().ifPresent(thrown -> thrown.printStackTrace(new PrintWriter(failure)));
            outcomes.add(new Outcome(test.getDisplayName(), passed, failure.toString()));
            System.out.println(test.getDisplayName() + ": " + result.getStatus());
        }
    }
}
