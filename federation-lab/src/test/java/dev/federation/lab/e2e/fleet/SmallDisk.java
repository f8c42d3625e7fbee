package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A tmpfs in a mount namespace of its own, so that the machine's mounts stay as they are. It needs root. */
final class SmallDisk implements AutoCloseable {
    private static final int MEBIBYTES = 256;

    /** Only programs that were started with the {@link #launcher} find the disk here. */
    final Path mountPoint;

    private final Program holder;

    SmallDisk(Path log) {
        assumeTrue("root".equals(System.getProperty("user.name")) || "true".equals(System.getenv("CI")), "needs root");
        mountPoint = Directories.temporary("disk");
        String script = "mount -t tmpfs -o size=" + MEBIBYTES
                + "m,mode=700 small \"$0\" && echo mounted && exec sleep infinity";
        holder = new Program(
                "mount",
                List.of("unshare", "--mount", "sh", "-c", script, mountPoint.toString()),
                log,
                Program.Orphaned.KILL);
        holder.start();
        holder.awaitReady(() -> contentOf(log.toFile()).contains("mounted"));
    }

    List<String> launcher() {
        return List.of(
                "nsenter", "--mount", "--target", Long.toString(holder.handle().pid()));
    }

    /** Where this JVM finds a file of the disk. */
    Path fromOutside(String file) {
        return Path.of("/proc/" + holder.handle().pid() + "/root" + mountPoint, file);
    }

    void fill() {
        assertThatIOException()
                .isThrownBy(() -> {
                    try (OutputStream filler = Files.newOutputStream(fromOutside("filler"))) {
                        for (int written = 0; written <= MEBIBYTES; written++) {
                            filler.write(new byte[1 << 20]);
                        }
                    }
                })
                .withMessageContaining("No space left");
    }

    void makeRoom() throws IOException {
        assertThat(Files.deleteIfExists(fromOutside("filler"))).isTrue();
    }

    @Override
    public void close() {
        holder.kill();
        Directories.delete(mountPoint);
    }
}
