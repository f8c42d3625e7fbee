package dev.federation.cli.output;

import dev.federation.api.json.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.Constructor;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;
import picocli.CommandLine.Option;
import tools.jackson.core.json.JsonWriteFeature;

/** The option {@code -o}. JSON and YAML escape all non-ASCII text, so they do not depend on the terminal's encoding. */
public final class OutputOption {
    /** Strings that kubectl and our parser read as a boolean or a number, but that SnakeYAML might leave unquoted. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile(
            "(?i)[yn]|[-+.\\d][\\d_.]*(e[-+_]*[\\d_]+)?|[-+]?_*0_*[xob][\\p{XDigit}_]+|[-+]?\\.(inf|nan)");

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), wide, json, yaml or name.")
    public Format format = Format.TABLE;

    public enum Format {
        TABLE,
        WIDE,
        JSON,
        YAML,
        NAME;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public boolean wide() {
        return format == Format.WIDE;
    }

    public void print(PrintWriter out, Object document, List<String> names, Supplier<List<String>> forPeople) {
        List<String> lines = switch (format) {
            case TABLE, WIDE -> forPeople.get();
            case NAME -> names.stream().map(TerminalText::printable).toList();
            case YAML -> yaml(document).lines().toList();
            case JSON ->
                List.of(Json.MAPPER
                        .writerWithDefaultPrettyPrinter()
                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                        .writeValueAsString(document));
        };
        lines.forEach(out::println);
    }

    public static String yaml(Object document) {
        DumperOptions style = new DumperOptions();
        style.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        style.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        style.setAllowUnicode(false);
        style.setSplitLines(false);
        Resolver resolver = new Resolver();
        // SnakeYAML quotes any string that a resolver would read as another type.
        resolver.addImplicitResolver(new Tag("!ambiguous"), NEEDS_QUOTES, null);
        return new Yaml(new Constructor(new LoaderOptions()), new Representer(style), style, resolver)
                .dump(Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(document), Object.class));
    }
}
