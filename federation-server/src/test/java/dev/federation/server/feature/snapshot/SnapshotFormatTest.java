package dev.federation.server.feature.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.json.Json;
import dev.federation.server.support.TestFacts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class SnapshotFormatTest {
    private static final List<Fact> FACTS =
            List.of(TestFacts.MEMBER, TestFacts.node("n", 4), TestFacts.foreignPod("p", "n", 1));

    @Test
    void aSnapshotIsReadBackWhole() throws IOException {
        assertThat(SnapshotContract.read(SnapshotFormat.write(FACTS)).facts())
                .containsExactlyInAnyOrderElementsOf(FACTS);
        assertThat(SnapshotContract.read(SnapshotFormat.write(List.of())).facts())
                .isEmpty();
    }

    @Test
    void podsThatShareAShapeKeepWhatIsTheirOwn() throws IOException {
        PodShape small = TestFacts.foreignPod("p", "n", 1).shape();
        PodShape large = TestFacts.foreignPod("p", "n", 2).shape();
        List<Fact> pods = IntStream.range(0, 12)
                .<Fact>mapToObj(i -> new PodFact(
                        "ns/p" + i,
                        "n" + i,
                        i % 2 == 0 ? small : large,
                        i,
                        i % 3 == 0 ? new PodFact.Owner(new AttemptId(new UUID(0, i), 1), "Pod/p" + i) : null,
                        i % 4 == 0))
                .toList();

        byte[] stored = SnapshotFormat.write(pods);

        assertThat(SnapshotContract.read(stored).facts()).containsExactlyInAnyOrderElementsOf(pods);
        byte[] json = new GZIPInputStream(new ByteArrayInputStream(stored, 1, stored.length)).readAllBytes();
        assertThat(Json.MAPPER.readTree(json).findValues("shape")).hasSize(2);
    }

    @Test
    void aNewerFormatAndACutSnapshotAreRefused() {
        byte[] stored = SnapshotFormat.write(FACTS);
        assertThatThrownBy(() -> SnapshotContract.read(Arrays.copyOf(stored, stored.length / 2)))
                .isInstanceOf(IOException.class);

        stored[0] = 2;
        assertThatThrownBy(() -> SnapshotContract.read(stored)).hasMessageContaining("format is 2");
    }

    @Test
    void readingStopsAtTheLimitOfASnapshot() {
        byte[] stored = SnapshotFormat.write(manyNodes());

        assertThatThrownBy(() -> SnapshotFormat.read(stored, 1 << 20, Long.MAX_VALUE))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("1 MiB (federation.limits.snapshot-memory)");
    }

    @Test
    void theLimitOfAFactIsForEachAndNotForAll() throws IOException {
        byte[] oneLarge = SnapshotFormat.write(List.of(TestFacts.MEMBER, TestFacts.node("n".repeat(1 << 20), 4)));

        assertThat(SnapshotFormat.read(SnapshotFormat.write(manyNodes()), Long.MAX_VALUE, 20_000)
                        .facts())
                .hasSize(5000);
        assertThatThrownBy(() -> SnapshotFormat.read(oneLarge, Long.MAX_VALUE, 20_000))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("20000 bytes (federation.limits.agent-message)");
    }

    private static List<Fact> manyNodes() {
        return IntStream.range(0, 5000)
                .<Fact>mapToObj(i -> TestFacts.node("n" + i, 4))
                .toList();
    }
}
