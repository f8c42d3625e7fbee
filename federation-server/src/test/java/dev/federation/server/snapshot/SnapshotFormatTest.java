package dev.federation.server.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.Fact;
import dev.federation.server.support.TestFacts;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotFormatTest {
    private static final List<Fact> FACTS =
            List.of(TestFacts.MEMBER, TestFacts.node("n", 4), TestFacts.foreignPod("p", "n", 1));

    @Test
    void aSnapshotIsReadBackWhole() throws IOException {
        assertThat(SnapshotFormat.read(SnapshotFormat.write(FACTS)).facts()).containsExactlyInAnyOrderElementsOf(FACTS);
        assertThat(SnapshotFormat.read(SnapshotFormat.write(List.of())).facts()).isEmpty();
    }

    @Test
    void aNewerFormatAndACutSnapshotAreRefused() {
        byte[] stored = SnapshotFormat.write(FACTS);
        assertThatThrownBy(() -> SnapshotFormat.read(Arrays.copyOf(stored, stored.length / 2)))
                .isInstanceOf(IOException.class);

        stored[0] = 2;
        assertThatThrownBy(() -> SnapshotFormat.read(stored)).hasMessageContaining("format is 2");
    }
}
