package dev.federation.server.snapshot;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.server.scheduling.model.ClusterModel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;

/** A stored snapshot: one byte for the version of the format, then its facts as a gzipped JSON array. */
final class SnapshotFormat {
    private static final int VERSION = 1;
    private static final int BUFFER_BYTES = 64 << 10;

    private SnapshotFormat() {}

    static byte[] write(List<Fact> facts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(VERSION);
        try (SequenceWriter writer = Json.MAPPER
                .writerFor(Fact.class)
                .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .writeValuesAsArray(new Deflating(bytes))) {
            writer.writeAll(facts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Stops at the limits that held when the facts came in, however far the bytes would inflate. */
    static ClusterModel read(byte[] stored, long maxSnapshotBytes, long maxFactBytes) throws IOException {
        InputStream bytes = new ByteArrayInputStream(stored);
        int version = bytes.read();
        if (version != VERSION) {
            throw new IOException("its format is " + version + ", and this server reads " + VERSION);
        }
        ClusterModel model = new ClusterModel();
        try (Inflating json = new Inflating(bytes, maxFactBytes);
                MappingIterator<Fact> facts = Json.MAPPER.readerFor(Fact.class).readValues(json)) {
            while (facts.hasNext()) {
                Fact fact = facts.next();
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

    /** Counts what the parser takes, so that it cannot build one endless fact. */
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
