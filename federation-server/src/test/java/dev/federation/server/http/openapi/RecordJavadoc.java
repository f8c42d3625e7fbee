package dev.federation.server.http.openapi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** A record's comment, read from its source, so that neither it nor its module needs annotations. */
record RecordJavadoc(String summary, Map<String, String> components) {
    static RecordJavadoc of(Class<?> type) {
        Matcher comment = Pattern.compile(
                        "/\\*\\*((?:[^*]|\\*(?!/))*+)\\*/[^{;/]*?\\brecord " + type.getSimpleName() + "\\b")
                .matcher(source(type.getNestHost()));
        String text = comment.find() ? comment.group(1) : "";
        String[] parts = text.replaceAll("(\\s*\\n\\s*\\*?)+\\s*", " ")
                .replaceAll("\\{@(?:code|link) ([^}]*)}", "`$1`")
                .replaceAll("\\bnull\\b", "absent")
                .split("@param ");
        return new RecordJavadoc(
                parts[0].strip(),
                Stream.of(parts)
                        .skip(1)
                        .map(part -> part.strip().split(" ", 2))
                        .collect(Collectors.toMap(words -> words[0], words -> StringUtils.capitalize(words[1]))));
    }

    private static String source(Class<?> type) {
        String module = type.getName().startsWith("dev.federation.api.") ? "federation-api" : "federation-server";
        try {
            return Files.readString(
                    Path.of("..", module, "src/main/java", type.getName().replace('.', '/') + ".java"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
