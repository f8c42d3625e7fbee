package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder of {@code compatibility/}: what one release offered, said and stored. */
record Release(Path folder) {
    static final Path REPOSITORY = Path.of("..");

    private static final Path RECORDS = REPOSITORY.resolve("compatibility");

    interface Recorder {
        void record(Release release) throws IOException;
    }

    /** With {@code -Drecord=VERSION}, writes the caller's part of that release's record. */
    static void recordIfAsked(Recorder recorder) throws IOException {
        String version = System.getProperty("record");
        if (version != null) {
            assertThat(version).as("-Drecord").matches("\\d+\\.\\d+\\.\\d+");
            recorder.record(new Release(Files.createDirectories(RECORDS.resolve(version))));
        }
    }

    static List<Release> all() throws IOException {
        try (Stream<Path> folders = Files.list(RECORDS)) {
            return folders.filter(Files::isDirectory).sorted().map(Release::new).toList();
        }
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public String toString() {
        return "release " + folder.getFileName() + " (see docs/compatibility.md)";
    }
}
