package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FrozenReleasesTest {

    @Test
    void theRecordOfAPublishedReleaseIsAsItWasMade() throws Exception {
        List<String> sums = new ArrayList<>();
        for (Release release : Release.all()) {
            if (release.isFrozen()) {
                try (Stream<Path> files = Files.list(release.folder())) {
                    for (Path file : files.toList()) {
                        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
                        sums.add(
                                HexFormat.of().formatHex(digest) + "  " + release.version() + "/" + file.getFileName());
                    }
                }
            }
        }

        assertThat(sums).isNotEmpty().containsExactlyInAnyOrderElementsOf(Files.readAllLines(Release.SUMS));
    }

    @Test
    void aPublishedReleaseIsNotRecordedAgain() {
        List<Release> recorded = new ArrayList<>();

        assertThatThrownBy(() -> Release.record("0.1.0", recorded::add)).hasMessageContaining("is frozen");
        assertThat(recorded).isEmpty();
    }
}
