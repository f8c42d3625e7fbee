package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.RevisionView;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "history", description = "List a workload's revisions, or show one's manifest.")
public final class HistoryCommand extends WorkloadCommand {
    private static final Columns<RevisionView> COLUMNS = new Columns<RevisionView>()
            .and("REVISION", RevisionView::revision)
            .and("CREATED", revision -> TerminalText.time(revision.createdAt()))
            .and("OBJECTS", revision -> revision.manifest().size() - 1)
            .and("IMAGES", HistoryCommand::images)
            .and("MESSAGE", HistoryCommand::message);

    @Option(names = "--revision", paramLabel = "N", description = "Show this one's manifest, without Secret values.")
    @Nullable
    Integer number;

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        List<RevisionView> revisions = client.revisions(namespace(), name());
        List<String> numbers = revisions.stream()
                .map(revision -> Integer.toString(revision.revision()))
                .toList();
        if (number == null) {
            output.print(out, new Page<>(revisions, null), numbers, () -> COLUMNS.lines(revisions));
            return 0;
        }
        int index = numbers.indexOf(number.toString());
        if (index < 0) {
            throw new IllegalArgumentException(
                    "revision " + number + " is not kept; those that are: " + String.join(", ", numbers));
        }
        RevisionView revision = revisions.get(index);
        output.print(out, revision, List.of(numbers.get(index)), () -> manifest(revision));
        return 0;
    }

    static List<String> manifest(RevisionView revision) {
        return revision.manifest().stream()
                .flatMap(document -> ("---\n" + OutputOption.yaml(document)).lines())
                .toList();
    }

    static String images(RevisionView revision) {
        return TerminalText.joined(revision.manifest().stream()
                .flatMap(document ->
                        Stream.of("initContainers", "containers").flatMap(list -> document.findValues(list).stream()))
                .flatMap(JsonNode::valueStream)
                .flatMap(container -> container.path("image").stringValueOpt().stream())
                .distinct()
                .toList());
    }

    private static String message(RevisionView revision) {
        Stream<String> origin = Stream.ofNullable(revision.rollbackTo()).map(to -> "a rollback to revision " + to);
        return Stream.concat(revision.latest() ? Stream.of("the latest") : Stream.of(), origin)
                .collect(Collectors.joining("; "));
    }
}
