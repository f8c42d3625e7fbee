package dev.federation.lab.bench;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The packaged server on its embedded PostgreSQL. */
record Server(ServerProcess process) implements AutoCloseable {

    Http admin() {
        return new Http(process.url() + "/api/v1", process.adminToken(), null);
    }

    /** With an issued token, as a pipeline has. */
    Http submitter() {
        return new Http(admin().base(), issue("{\"role\": \"submitter\", \"namespaces\": [\"*\"]}"), null);
    }

    static String path(JsonNode document) {
        return "/namespaces/%s/workloads/%s"
                .formatted(
                        document.at("/metadata/namespace").asString(),
                        document.at("/metadata/name").asString());
    }

    /** Returns a token for its agent. */
    String register(String cluster) {
        admin().send("PUT", "/clusters/" + cluster, "{\"labels\": {}}");
        return issue("{\"role\": \"agent\", \"cluster\": \"%s\"}".formatted(cluster));
    }

    List<String> readyClusters() {
        return admin().get("/clusters?limit=500")
                .path("items")
                .valueStream()
                .filter(cluster -> cluster.path("state").asString().equals("Ready"))
                .map(cluster -> cluster.path("name").asString())
                .toList();
    }

    double metric(String series) {
        Http management = new Http("http://127.0.0.1:" + process.managementPort(), "", null);
        return Http.metric(management.send("GET", "/actuator/prometheus", ""), series);
    }

    /** After a full collection. */
    double liveHeapMebibytes() throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Command.run(0, Map.of(), List.of(jcmd, Long.toString(process.pid()), "GC.class_histogram"));
        return Double.parseDouble(histogram.strip().replaceFirst("(?s).*\\s", "")) / (1 << 20);
    }

    Connection database() throws IOException, SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + postmaster().get(3) + "/postgres",
                "federation",
                Files.readString(process.dataDirectory().resolve("postgres-password"))
                        .strip());
    }

    /** The pages that PostgreSQL's processes share are counted once. */
    double databaseMebibytes() throws IOException {
        ProcessHandle main =
                ProcessHandle.of(Long.parseLong(postmaster().get(0))).orElseThrow();
        return Stream.concat(Stream.of(main), main.descendants())
                .mapToDouble(one -> Memory.proportional(one.pid()))
                .sum();
    }

    @Override
    public void close() {
        process.close();
    }

    private String issue(String request) {
        return admin().json("POST", "/tokens", request).path("token").asString();
    }

    /** The process id is on the first line, and the port on the fourth. */
    private List<String> postmaster() throws IOException {
        return Files.readAllLines(process.dataDirectory().resolve("postgres/postmaster.pid"));
    }

    /** The rows of a table, which a condition may follow. */
    static long count(Connection database, String rows) throws SQLException {
        try (Statement statement = database.createStatement();
                ResultSet result = statement.executeQuery("select count(*) from " + rows)) {
            result.next();
            return result.getLong(1);
        }
    }
}
