package dev.federation.server.feature.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.fuzz.Contract;
import dev.federation.server.support.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Reads the input both as stored bytes and as their content, since random bytes never pass gzip's checksum. */
public final class SnapshotContract implements Contract {
    private static final byte VERSION = SnapshotFormat.write(List.of())[0];

    @Override
    public List<String> examples() {
        return Samples.asJson(Fact.class).stream().map(fact -> "[" + fact + "]").toList();
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        stored.write(VERSION);
        try (OutputStream zipped = new GZIPOutputStream(stored)) {
            zipped.write(input);
        }
        byte[] damaged = stored.toByteArray();
        damaged[Math.floorMod(Arrays.hashCode(input), damaged.length)] ^= 1;
        opens(damaged);
        opens(input);
        return opens(stored.toByteArray());
    }

    private static boolean opens(byte[] stored) throws IOException {
        List<Fact> facts;
        try {
            facts = read(stored).facts();
        } catch (IOException refused) {
            return false;
        }
        assertThat(read(SnapshotFormat.write(facts)).facts()).containsExactlyInAnyOrderElementsOf(facts);
        return true;
    }

    static ClusterModel read(byte[] stored) throws IOException {
        return SnapshotFormat.read(stored, 64 << 20, 4 << 20);
    }
}
