package dev.federation.cli.command.cluster;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.Strays;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "strays", description = "Show or delete the federation's objects in a cluster that no workload owns.")
public final class StraysCommand extends ServerCommand {
    private static final Columns<Strays.Stray> COLUMNS = new Columns<Strays.Stray>()
            .and("NAMESPACE", Strays.Stray::namespace)
            .and("KIND", Strays.Stray::kind)
            .and("NAME", Strays.Stray::name)
            .and("UID", Strays.Stray::uid);

    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Option(names = "--delete", paramLabel = "UID", split = ",", description = "Delete these, with their pods.")
    List<String> uids = new ArrayList<>();

    @Mixin
    OutputOption output = new OutputOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        if (!uids.isEmpty()) {
            client.deleteStrays(name, uids);
            uids.forEach(uid -> out.println("stray " + TerminalText.printable(uid) + " is deleted"));
            return 0;
        }
        Strays strays = client.strays(name);
        output.print(
                out,
                strays,
                strays.items().stream().map(Strays.Stray::uid).toList(),
                () -> COLUMNS.lines(strays.items()));
        if (!strays.unchecked().isEmpty()) {
            err.println(TerminalText.printable(
                    "Not shown, since the agent may not list them: " + String.join(", ", strays.unchecked())));
        }
        return 0;
    }
}
