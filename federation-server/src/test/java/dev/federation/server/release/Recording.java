package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.release.scene.Scene;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** A release's database, how it was made, and what its server said about it. The tokens open nothing else. */
record Recording(Instant at, Scene scene, Answers answers, DatabaseDump database) {
    private static final String FILE = "database.json";
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d");

    /** Fails unless the database has everything that a server can store. */
    static Recording make() throws IOException {
        TestDatabase database = TestDatabase.fresh();
        Scene scene = Scene.play(database);
        Instant at = Instant.now();
        DatabaseDump dump = DatabaseDump.of(database);
        try (RunningServer server = Scene.start(dump.restore())) {
            Answers answers = Answers.of(server, scene);
            assertThat(Gaps.in(dump, server))
                    .as("what no scene stores")
                    .containsExactlyInAnyOrderElementsOf(Gaps.NEVER_STORED);
            return new Recording(at, scene, answers, dump);
        }
    }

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

    /** The times that were still to come when it was made. Events only tell of such times. */
    List<Instant> deadlines() {
        Map<String, JsonNode> tables = new TreeMap<>(database.tables());
        tables.remove("workload_event");
        return TIME.matcher(tables.toString())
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
