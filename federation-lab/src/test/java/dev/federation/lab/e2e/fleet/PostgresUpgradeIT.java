package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PostgresUpgradeIT {
    private static final String WORKLOADS = "/namespaces/ci/workloads/";

    private final Path postgres = PostgresTools.find();
    private final ServerProcess server = new ServerProcess(
            Fleet.REPOSITORY,
            Directories.emptied(Path.of("target/logs/postgres-upgrade")).resolve("server.log"));
    private final Api api = new Api(server.url(), server.adminToken());

    @AfterEach
    void stop() {
        server.close();
    }

    /** Within one major version, which gives a new system identifier all the same. */
    @Test
    void pgUpgradeIsNotTakenForARestore() throws IOException {
        server.start();
        api.put(WORKLOADS + "queued", Manifests.job("queued", "1")).expect(201);
        server.stop();
        Path data = server.dataDirectory();
        Path upgraded = data.resolve("upgraded");
        asPostgres(
                "initdb",
                "--no-sync",
                "--pgdata=" + upgraded,
                "--username=federation",
                "--pwfile=postgres-password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums");
        asPostgres(
                "pg_upgrade",
                "--no-sync",
                "--username=federation",
                "--old-bindir=" + postgres,
                "--old-datadir=" + data.resolve("postgres"),
                "--new-datadir=" + upgraded);
        Files.move(data.resolve("postgres"), data.resolve("old"));
        Files.move(upgraded, data.resolve("postgres"));

        server.start();
        api.put(WORKLOADS + "next", Manifests.job("next", "1")).expect(201);

        assertThat(api.get(WORKLOADS + "queued").expect(200).path("phase").asString())
                .isEqualTo("Pending");
    }

    /** Runs it in the data directory. It refuses to run as root, but not in a user namespace of its own. */
    private void asPostgres(String program, String... arguments) throws IOException {
        Path data = server.dataDirectory();
        List<String> words = new ArrayList<>(List.of("env", "-C", data.toString()));
        if (Files.getAttribute(data, "unix:uid").equals(0)) {
            words.addAll(List.of("unshare", "--user"));
        }
        words.add(postgres.resolve(program).toString());
        words.addAll(List.of(arguments));
        String password = Files.readString(data.resolve("postgres-password")).strip();
        Command.run(0, Map.of("PGPASSWORD", password), words);
    }
}
