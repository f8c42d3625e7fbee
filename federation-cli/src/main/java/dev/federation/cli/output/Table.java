package dev.federation.cli.output;

import java.util.List;
import java.util.stream.Stream;

/** Rows in aligned columns. The widths only grow, so that a watch can print its rows as they come. */
final class Table {
    private static final int COLUMN_GAP = 3;

    private final List<String> header;
    private final int[] widths;

    Table(List<String> header) {
        this.header = header;
        this.widths = header.stream().mapToInt(String::length).toArray();
    }

    List<String> lines(List<List<String>> rows) {
        rows.forEach(this::widen);
        return Stream.concat(Stream.of(header), rows.stream()).map(this::line).toList();
    }

    String line(List<String> row) {
        widen(row);
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < row.size(); i++) {
            line.append(row.get(i))
                    .append(" ".repeat(widths[i] + COLUMN_GAP - row.get(i).length()));
        }
        return TerminalText.printable(line.toString()).stripTrailing();
    }

    private void widen(List<String> row) {
        for (int i = 0; i < row.size(); i++) {
            widths[i] = Math.max(widths[i], row.get(i).length());
        }
    }
}
