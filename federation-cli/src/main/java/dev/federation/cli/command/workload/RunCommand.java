package dev.federation.cli.command.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Submission;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import dev.federation.cli.command.ExitCodes;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import java.io.PrintWriter;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Run a manifest, show its logs, and exit with its container's code.",
        footer = "%nExits with 1 if it failed without a code, 124 at the timeout, and 130 or 143 on a signal."
                + " The timeout and the signals cancel the run, but take down no workload that serves.")
public final class RunCommand extends ServerCommand {
    private static final int LONGEST_STEM = 40;
    private static final int SUFFIX_LENGTH = 8;
    /** Without vowels, a suffix cannot spell a word. */
    private static final String SUFFIX_LETTERS = "bcdfghjkmnpqrstvwxz23456789";

    @Mixin
    ManifestOptions manifest = new ManifestOptions();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The workload's name. Default: its first runnable's, with a random suffix unless it has"
                    + " a service.")
    @Nullable
    String name;

    @Option(names = "--keep-names", description = "Give its Pods, Jobs, ConfigMaps and Secrets no suffix.")
    boolean keepNames;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Cancel after this long, as in 30m. Default: never.")
    @Nullable
    Duration timeout;

    @Option(names = "--grace-period", paramLabel = "DURATION", description = "How long to try to cancel. Default: 20s.")
    Duration grace = Duration.ofSeconds(20);

    @Option(
            names = "--log-wait",
            paramLabel = "DURATION",
            description = "How long the logs of a finished run may be silent before their end. Default: 5m.")
    Duration logWait = Duration.ofMinutes(5);

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        ManifestFiles files = manifest.read(context().stdin, err);
        FederationClient waitingClient = retry.waitingClient(client, err);
        // Only a bundle that finishes can safely run many times side by side. Any other is sent as apply sends it.
        boolean ends = files.hasJobs() && !files.hasServices();
        boolean standalone = name == null && ends;
        boolean namedByServer = name == null && !ends;
        String workload = name != null
                ? name
                : ends ? randomName(files.firstRunnableName().orElse("")) : nameOfService(files);
        WorkloadRun run = new WorkloadRun(waitingClient, namespace(), workload, context().stdout, err);
        Supplier<Integer> perform = () -> {
            WorkloadView before = standalone ? null : run.existing().orElse(null);
            boolean idle = before == null || WorkloadRun.isIdle(before);
            if (namedByServer && files.hasJobs() && !idle) {
                throw new IllegalArgumentException(namespace() + "/" + workload + " exists, and its Pods and Jobs would"
                        + " not run again; update it with fedctl apply, or delete it first");
            }
            Submission submission = manifest.submission(!keepNames && !namedByServer, !standalone);
            return run.submitAndWait(
                    before,
                    ends,
                    () -> {
                        WorkloadView submitted = manifest.send(
                                () -> waitingClient.submit(namespace(), namedByServer ? null : workload, submission));
                        manifest.warn(submitted.warnings(), err);
                        return submitted;
                    },
                    logWait);
        };
        Thread onSignal = new Thread(() -> run.requestCancel(grace), "cancel");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            Optional<Integer> code = BackgroundTask.start("run", perform::get).await(timeout);
            if (code.isEmpty()) {
                err.println("error: not done after " + Durations.format(requireNonNull(timeout)));
                run.requestCancel(grace);
            }
            return code.orElse(ExitCodes.TIMED_OUT);
        } finally {
            removeShutdownHook(onSignal);
        }
    }

    private String nameOfService(ManifestFiles files) {
        return files.firstRunnableName()
                .filter(unused -> !files.generatesNames())
                .orElseThrow(() -> usageError("the manifest does not end by itself and has no runnable of a fixed name,"
                        + " so each run would leave another copy; give --name, or use fedctl apply NAME"));
    }

    private static boolean removeShutdownHook(Thread hook) {
        try {
            return Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException signalled) {
            // A signal is already shutting the JVM down. The hook finishes, and the signal decides the exit code.
            return false;
        }
    }

    private static String randomName(String runnable) {
        String stem = runnable.substring(0, Math.min(runnable.length(), LONGEST_STEM))
                .replaceAll("[^a-z0-9]+", "-")
                .replaceAll("^-|-$", "");
        StringBuilder fresh = new StringBuilder(stem.isEmpty() ? "run" : stem).append('-');
        new SecureRandom()
                .ints(SUFFIX_LENGTH, 0, SUFFIX_LETTERS.length())
                .forEach(letter -> fresh.append(SUFFIX_LETTERS.charAt(letter)));
        return fresh.toString();
    }
}
