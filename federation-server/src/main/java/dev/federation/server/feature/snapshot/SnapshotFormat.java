package dev.federation.server.feature.snapshot;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.json.Json;
import dev.federation.server.core.scheduling.model.ClusterModel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;

/**
 * A stored snapshot: one byte for the version of the format, then its facts as a gzipped JSON array. Pods of one shape
 * stand together, and all but the first are written as a {@link Sibling}.
 */
final class SnapshotFormat {
    private static final int VERSION = 1;
    private static final int BUFFER_BYTES = 64 << 10;

    private static final ObjectReader FACTS =
            Json.MAPPER.readerFor(Fact.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final ObjectReader SIBLINGS = FACTS.forType(Sibling.class);

    /** A pod that has the same shape as the pod before it. It is written as an array of these values. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    private record Sibling(String id, String node, long createdAt, PodFact.@Nullable Owner owner, boolean terminating) {

        Sibling {
            requireNonNull(id);
            requireNonNull(node);
        }

        static Sibling of(PodFact pod) {
            return new Sibling(pod.id(), pod.node(), pod.createdAt(), pod.owner(), pod.terminating());
        }

        PodFact after(@Nullable Fact previous) throws IOException {
            if (!(previous instanceof PodFact first)) {
                throw new IOException("one of its pods has no shape");
            }
            return new PodFact(id, node, first.shape(), createdAt, owner, terminating);
        }
    }

    private SnapshotFormat() {}

    static byte[] write(List<Fact> facts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(VERSION);
        try (SequenceWriter writer = Json.MAPPER
                .writer()
                .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .writeValuesAsArray(new Deflating(bytes))) {
            IdentityHashMap<PodShape, List<PodFact>> pods = new IdentityHashMap<>();
            for (Fact fact : facts) {
                if (fact instanceof PodFact pod) {
                    pods.computeIfAbsent(pod.shape(), unused -> new ArrayList<>())
                            .add(pod);
                } else {
                    writer.write(fact);
                }
            }
            for (List<PodFact> alike : pods.values()) {
                writer.write(alike.get(0));
                alike.subList(1, alike.size()).forEach(pod -> writer.write(Sibling.of(pod)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Enforces the limits on a snapshot's and a fact's size, however far the stored bytes would inflate. */
    static ClusterModel read(byte[] stored, long maxSnapshotBytes, long maxFactBytes) throws IOException {
        InputStream bytes = new ByteArrayInputStream(stored);
        int version = bytes.read();
        if (version != VERSION) {
            throw new IOException("its format is " + version + ", and this server reads " + VERSION);
        }
        ClusterModel model = new ClusterModel();
        try (Inflating json = new Inflating(bytes, maxFactBytes);
                JsonParser facts = FACTS.createParser(json)) {
            if (facts.nextToken() != JsonToken.START_ARRAY) {
                throw new IOException("it is no list of facts");
            }
            Fact fact = null;
            while (facts.nextToken() != JsonToken.END_ARRAY) {
                fact = facts.hasToken(JsonToken.START_ARRAY)
                        ? SIBLINGS.<Sibling>readValue(facts).after(fact)
                        : FACTS.<Fact>readValue(facts);
                if (fact == null) {
                    throw new IOException("one of its facts is null");
                }
                json.sinceLastFact = 0;
                Optional<String> excess = model.excess(List.of(fact), maxSnapshotBytes);
                if (excess.isPresent()) {
                    throw new IOException("it " + excess.get());
                }
                model.put(fact);
            }
        } catch (JacksonException e) {
            throw new IOException(e.getOriginalMessage(), e);
        }
        return model;
    }

    /** At the fastest level, since a snapshot is written often and read seldom. */
    private static final class Deflating extends GZIPOutputStream {

        Deflating(OutputStream stored) throws IOException {
            super(stored, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }

    /** Counts the bytes that the parser reads, so that one endless fact cannot fill the heap. */
    private static final class Inflating extends GZIPInputStream {
        private final long maxFactBytes;
        private long sinceLastFact;

        Inflating(InputStream stored, long maxFactBytes) throws IOException {
            super(stored, BUFFER_BYTES);
            this.maxFactBytes = maxFactBytes;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (sinceLastFact > maxFactBytes) {
                throw new IOException("one of its facts is larger than the limit of " + maxFactBytes
                        + " bytes (federation.limits.agent-message)");
            }
            int count = super.read(into, offset, length);
            sinceLastFact += count;
            return count;
        }
    }
}
