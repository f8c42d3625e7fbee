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
    static final Path RECORDS = REPOSITORY.resolve("compatibility");
    /** The digests of the files of every published release, as sha256sum writes them. */
    static final Path SUMS = RECORDS.resolve("SHA256SUMS");

    interface Recorder {
        void record(Release release) throws IOException;
    }

    /** With {@code -Drecord=VERSION}, writes the caller's part of that release's record. */
    static void recordIfAsked(Recorder recorder) throws IOException {
        String version = System.getProperty("record");
        if (version != null) {
            record(version, recorder);
        }
    }

    static void record(String version, Recorder recorder) throws IOException {
        assertThat(version).as("-Drecord").matches("\\d+\\.\\d+\\.\\d+");
        Release release = new Release(RECORDS.resolve(version));
        if (release.isFrozen()) {
            throw new IllegalStateException("The record of " + release + " is frozen, and is never made again");
        }
        Files.createDirectories(release.folder());
        recorder.record(release);
    }

    static List<Release> all() throws IOException {
        try (Stream<Path> folders = Files.list(RECORDS)) {
            return folders.filter(Files::isDirectory).sorted().map(Release::new).toList();
        }
    }

    String version() {
        return folder.getFileName().toString();
    }

    boolean isFrozen() throws IOException {
        return Files.readString(SUMS).contains("  " + version() + "/");
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public String toString() {
        return "release " + version() + " (see docs/reference/compatibility.md)";
    }
}
