package dev.federation.cli.output;

import dev.federation.api.client.WorkloadEvent;
import dev.federation.api.rest.WorkloadView;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints a watch's changes as they come: a row for each, or a document. */
public final class WatchPrinter implements Consumer<WorkloadEvent> {
    private final PrintWriter out;
    private final OutputOption output;
    private final boolean namespaces;
    private final @Nullable String onlyName;
    private final Columns<WorkloadView> columns;
    private final Table table;
    private boolean started;

    public WatchPrinter(PrintWriter out, OutputOption output, boolean namespaces, @Nullable String onlyName) {
        this.out = out;
        this.output = output;
        this.namespaces = namespaces;
        this.onlyName = onlyName;
        columns = StandardColumns.workloads(namespaces, output.wide());
        table = new Table(columns.header());
    }

    @Override
    public void accept(WorkloadEvent event) {
        if (onlyName != null && !onlyName.equals(event.name())) {
            return;
        }
        if (output.format == OutputOption.Format.YAML) {
            out.println("---");
        }
        WorkloadView workload = event.workload();
        List<String> row = workload == null ? removalRow(event) : columns.row(workload);
        output.print(
                out,
                workload == null ? event : workload,
                List.of(event.name()),
                () -> started ? List.of(table.line(row)) : table.lines(List.of(row)));
        started = true;
        if (out.checkError()) {
            throw new IllegalArgumentException("cannot write to standard output");
        }
    }

    private List<String> removalRow(WorkloadEvent event) {
        String what = event.type().equals("deleted") ? "Deleted" : "Left";
        return namespaces ? List.of(event.namespace(), event.name(), what) : List.of(event.name(), what);
    }
}
