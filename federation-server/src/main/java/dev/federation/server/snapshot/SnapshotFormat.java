package dev.federation.server.snapshot;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.server.scheduling.model.ClusterModel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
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
                .writeValuesAsArray(new GZIPOutputStream(bytes, BUFFER_BYTES))) {
            writer.writeAll(facts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static ClusterModel read(byte[] stored) throws IOException {
        InputStream bytes = new ByteArrayInputStream(stored);
        int version = bytes.read();
        if (version != VERSION) {
            throw new IOException("its format is " + version + ", and this server reads " + VERSION);
        }
        ClusterModel model = new ClusterModel();
        try (MappingIterator<Fact> facts =
                Json.MAPPER.readerFor(Fact.class).readValues(new GZIPInputStream(bytes, BUFFER_BYTES))) {
            facts.forEachRemaining(model::put);
        } catch (JacksonException e) {
            throw new IOException(e.getOriginalMessage(), e);
        }
        return model;
    }
}
