package dev.federation.cli.command.cluster;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.WorkloadQuery;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.command.WaitOptions;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "drain",
        description = "Cordon a cluster, and move its services away.",
        footer = "%nWhen it waits, it exits with 1 at the timeout, or if the cluster is uncordoned.")
public final class DrainCommand extends ServerCommand {
    private static final Duration POLL = Duration.ofSeconds(1);

    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Mixin
    WaitOptions waiting = new WaitOptions();

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        Drain drain = client.drain(name);
        Set<Drain.Entry> staying = Set.copyOf(drain.staying());
        List<Drain.Entry> all =
                Stream.concat(drain.moving().stream(), drain.staying().stream()).toList();
        Columns<Drain.Entry> columns = new Columns<Drain.Entry>()
                .and("NAMESPACE", Drain.Entry::namespace)
                .and("NAME", Drain.Entry::name)
                .and("MOVES", entry -> staying.contains(entry) ? "no" : "yes")
                .and("MESSAGE", Drain.Entry::message);
        List<String> moving = drain.moving().stream()
                .map(entry -> entry.namespace() + "/" + entry.name())
                .toList();
        err.println(TerminalText.printable(
                "cluster " + name + " is cordoned: " + moving.size() + " moving, " + staying.size() + " staying"));
        output.print(out, drain, moving, () -> all.isEmpty() ? List.of() : columns.lines(all));
        return waiting.wanted() && !moving.isEmpty()
                ? await(retry.waitingClient(client, err, waiting.limit()), Set.copyOf(moving), err)
                : 0;
    }

    /** Polls with reads only, because repeating the drain request would undo someone's uncordon. */
    private int await(FederationClient client, Set<String> moving, PrintWriter err) {
        long startNanos = System.nanoTime();
        Set<String> shown = Set.of();
        while (true) {
            List<String> left = client.workloads(new WorkloadQuery(null, null, null, name)).stream()
                    .filter(workload ->
                            moving.contains(workload.namespace() + "/" + workload.name()) && runsOn(workload))
                    .map(TerminalText::summary)
                    .toList();
            if (left.isEmpty()) {
                err.println(TerminalText.printable("cluster " + name + " is drained"));
                return 0;
            }
            left.stream().filter(Predicate.not(shown::contains)).forEach(err::println);
            shown = Set.copyOf(left);
            if (!client.cluster(name).cordoned()) {
                throw new IllegalArgumentException("cluster " + name + " was uncordoned");
            }
            if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(waiting.limit()) >= 0) {
                throw new IllegalArgumentException(
                        left.size() + " still moving after " + Durations.format(waiting.limit()));
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /** A finished workload still lists its last cluster, although it no longer runs there. */
    private static boolean runsOn(WorkloadView workload) {
        return workload.finishedAt() == null
                || workload.placements().stream().anyMatch(placement -> placement.leaving() != null);
    }
}
