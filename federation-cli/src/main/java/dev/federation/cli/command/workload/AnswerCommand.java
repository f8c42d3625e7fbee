package dev.federation.cli.command.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.RevisionView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.TerminalText;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Answers an external check, for exactly one revision. */
public abstract class AnswerCommand extends WorkloadCommand {
    @Option(names = "--check", paramLabel = "CHECK", description = "Default: the only external check that is open.")
    @Nullable
    String check;

    @Option(
            names = "--revision",
            paramLabel = "N",
            description =
                    "The revision that you looked at; any other is refused. Without it, a terminal shows the latest"
                            + " and asks.")
    @Nullable
    Integer revision;

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Why; it is kept with the answer.")
    String message = "";

    @Mixin
    RetryOption retry = new RetryOption();

    private final CheckOutcome outcome;

    AnswerCommand(CheckOutcome outcome) {
        this.outcome = outcome;
    }

    @Command(name = "approve", description = "Pass a workload's external check.")
    public static final class Approve extends AnswerCommand {
        Approve() {
            super(CheckOutcome.PASSED);
        }
    }

    @Command(name = "reject", description = "Fail a workload's external check.")
    public static final class Reject extends AnswerCommand {
        Reject() {
            super(CheckOutcome.FAILED);
        }
    }

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        if (revision == null && !context().onTerminal.getAsBoolean()) {
            throw usageError("--revision is required where there is no terminal to show the revision on");
        }
        WorkloadView seen = client.workload(namespace(), name());
        String answered = check == null ? onlyCheck(seen) : check;
        int number = revision == null ? seen.revision() : revision;
        if (revision == null) {
            show(client, seen, out);
            out.print(TerminalText.printable((outcome == CheckOutcome.PASSED ? "Pass" : "Fail") + " check " + answered
                    + " for revision " + number + "? [y/N] "));
            out.flush();
            if (!readConfirmation()) {
                throw new IllegalArgumentException("check " + answered + " was not answered");
            }
        }
        WorkloadView after = client.answerCheck(namespace(), name(), answered, number, outcome, message);
        out.println(TerminalText.printable("check " + answered + " is " + outcome + " for revision " + number));
        out.println(TerminalText.summary(after));
        return 0;
    }

    /** The summary comes last, so that a long manifest does not push it off the screen. */
    private void show(FederationClient client, WorkloadView seen, PrintWriter out) {
        RevisionView shown = client.revisions(namespace(), name()).stream()
                .filter(one -> one.revision() == seen.revision())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("revision " + seen.revision() + " is no longer kept"));
        HistoryCommand.manifest(shown).forEach(out::println);
        out.println();
        out.println(TerminalText.summary(seen));
        out.println("Submitted: " + TerminalText.time(shown.createdAt()));
        out.println(TerminalText.printable("Images: " + HistoryCommand.images(shown)));
    }

    private boolean readConfirmation() {
        try {
            String line = new BufferedReader(new InputStreamReader(context().stdin, UTF_8)).readLine();
            return line != null && line.strip().matches("(?i)y|yes");
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read the answer: " + unreadable.getMessage(), unreadable);
        }
    }

    private static String onlyCheck(WorkloadView workload) {
        List<CheckView> external = workload.checks().stream()
                .filter(each -> each.type() == CheckType.EXTERNAL)
                .toList();
        List<CheckView> open = external.stream()
                .filter(each -> each.outcome() == CheckOutcome.PENDING)
                .toList();
        List<String> names =
                (open.isEmpty() ? external : open).stream().map(CheckView::name).toList();
        if (names.size() == 1) {
            return names.get(0);
        }
        throw new IllegalArgumentException(workload.namespace() + "/" + workload.name()
                + (names.isEmpty()
                        ? " has no external check"
                        : " has several external checks; give --check with one of " + String.join(", ", names)));
    }
}
