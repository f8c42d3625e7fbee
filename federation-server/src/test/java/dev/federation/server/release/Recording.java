package dev.federation.server.release;

import dev.federation.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * A release's database, and what its server made of it. The tokens open nothing but this database.
 *
 * @param agents tokens, by cluster
 * @param replies by path
 * @param logs by path
 * @param order what the agent of east was told to run for the workload that has a Secret
 */
record Recording(
        Instant at,
        String submitter,
        Map<String, String> agents,
        Map<String, JsonNode> replies,
        Map<String, String> logs,
        JsonNode order,
        DatabaseDump database) {
    private static final String FILE = "database.json";
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d");

    /** Every time in it is moved to the present, so that retention and deadlines find it as on its own day. */
    static Recording of(Release release) throws IOException {
        String text = Files.readString(release.file(FILE));
        long age = Duration.between(Json.MAPPER.readValue(text, Recording.class).at(), Instant.now())
                .toSeconds();
        String moved = TIME.matcher(text)
                .replaceAll(time -> LocalDateTime.parse(time.group())
                        .plusSeconds(age)
                        .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME));
        return Json.MAPPER.readValue(moved, Recording.class);
    }

    /** The times that were still to come when it was made. */
    List<Instant> deadlines() {
        return TIME.matcher(Json.MAPPER.writeValueAsString(database))
                .results()
                .map(time -> Instant.parse(time.group() + "Z"))
                .filter(at::isBefore)
                .toList();
    }

    void save(Release release) throws IOException {
        Files.writeString(
                release.file(FILE), Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n");
    }
}
