package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.WorkloadView;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Answers an external check, for one revision and no other. */
abstract class AnswerCommand extends WorkloadCommand {
    @Option(names = "--check", paramLabel = "CHECK", description = "Default: the only external check that is open.")
    @Nullable
    String check;

    @Option(
            names = "--revision",
            paramLabel = "N",
            description = "The revision that you looked at; any other is refused. Default: the latest.")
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
    static final class Approve extends AnswerCommand {
        Approve() {
            super(CheckOutcome.PASSED);
        }
    }

    @Command(name = "reject", description = "Fail a workload's external check.")
    static final class Reject extends AnswerCommand {
        Reject() {
            super(CheckOutcome.FAILED);
        }
    }

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        WorkloadView seen = client.workload(namespace(), name());
        String answered = check == null ? onlyCheck(seen) : check;
        int number = revision == null ? seen.revision() : revision;
        WorkloadView after = client.answerCheck(namespace(), name(), answered, number, outcome, message);
        if (revision == null) {
            Lines.warn(err, "no --revision was given, so this answers the latest, revision " + number);
        }
        out.println(Lines.printable("check " + answered + " is " + outcome + " for revision " + number));
        out.println(Lines.summary(after));
        return 0;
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
