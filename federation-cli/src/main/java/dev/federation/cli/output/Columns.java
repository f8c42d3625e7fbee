package dev.federation.cli.output;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a table, and how to get each cell from an item. */
public record Columns<T>(List<Column<T>> all) {
    record Column<T>(String title, Function<T, @Nullable Object> cell) {}

    public Columns() {
        this(List.of());
    }

    public Columns<T> and(String title, Function<T, @Nullable Object> cell) {
        return new Columns<>(Stream.concat(all.stream(), Stream.of(new Column<T>(title, cell)))
                .toList());
    }

    public Columns<T> andIf(boolean shown, String title, Function<T, @Nullable Object> cell) {
        return shown ? and(title, cell) : this;
    }

    List<String> header() {
        return all.stream().map(Column::title).toList();
    }

    /** An empty cell is printed as a dash, so that scripts can count columns. An empty message stays empty. */
    List<String> row(T item) {
        List<String> row = new ArrayList<>();
        for (Column<T> column : all) {
            String cell = Objects.toString(column.cell().apply(item), "");
            row.add(cell.isEmpty() && !column.title().equals("MESSAGE") ? "-" : cell);
        }
        return row;
    }

    public List<String> lines(List<T> items) {
        return new Table(header()).lines(items.stream().map(this::row).toList());
    }
}
