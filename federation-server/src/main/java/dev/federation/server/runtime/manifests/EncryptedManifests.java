package dev.federation.server.runtime.manifests;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Protocol;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.http.limits.ParserPool;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.store.encryption.ManifestCipher;
import dev.federation.server.store.formats.StoredManifest;
import java.time.Duration;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;

/** Encrypts users' documents when they are submitted, and decrypts them when they are needed. */
@Component
public final class EncryptedManifests {
    private static final int BYTES_PER_ENTRY = 300;

    /** A larger manifest queues with the large bundles for parsing, since its tree may be thirty times its size. */
    private static final int LIGHT_BYTES = 256 << 10;

    /** Leaves room in a message for the rest of the order. */
    private static final int MAX_JSON_BYTES = Protocol.MAX_MESSAGE_BYTES / 4 * 3;

    private final ManifestCipher cipher;
    private final JdbcClient jdbc;
    /** Saves a database read between a submission and its first order. The key is the encryption context. */
    private final Cache<String, byte[]> recent;

    EncryptedManifests(ManifestCipher cipher, JdbcClient jdbc, LimitSettings limits) {
        this.cipher = cipher;
        this.jdbc = jdbc;
        this.recent = Caffeine.newBuilder()
                .maximumWeight(limits.budget().manifestCacheBytes())
                .weigher((String context, byte[] encrypted) -> BYTES_PER_ENTRY + encrypted.length)
                .expireAfterWrite(Duration.ofMinutes(1))
                .executor(Runnable::run)
                .build();
    }

    /** A revision's documents; empty if the workload is gone. Blocks. */
    public Optional<Manifest> open(Workload workload, Revision revision) {
        return open(workload, revision.number(), revision.spec());
    }

    /** The same for the revision of an order. Its spec may have a cluster's overrides. */
    public Optional<Manifest> open(Workload workload, int revision, WorkloadSpec spec) {
        return openUpTo(LIGHT_BYTES, workload, revision, spec)
                .or(() -> ParserPool.withLargeTreePermit(() -> openUpTo(Integer.MAX_VALUE, workload, revision, spec)));
    }

    private Optional<Manifest> openUpTo(int maxBytes, Workload workload, int revision, WorkloadSpec spec) {
        String context = context(workload.key(), spec);
        return Optional.ofNullable(recent.getIfPresent(context))
                .or(() -> jdbc.sql("select documents from workload_manifest"
                                + " where workload = ? and revision = ? and octet_length(documents) <= ?")
                        .params(workload.id(), revision, maxBytes)
                        .query((row, number) -> row.getBytes(1))
                        .optional())
                .filter(encrypted -> encrypted.length <= maxBytes)
                .map(encrypted -> decrypt(workload.key(), spec, encrypted));
    }

    public Manifest decrypt(WorkloadKey key, WorkloadSpec spec, byte[] encrypted) {
        return StoredManifest.read(cipher.decrypt(encrypted, context(key, spec)), Manifest::new);
    }

    public byte[] encrypt(WorkloadKey key, WorkloadSpec spec, Manifest manifest) {
        String context = context(key, spec);
        byte[] encrypted = cipher.encrypt(sendable(manifest), context);
        recent.put(context, encrypted);
        return encrypted;
    }

    /** Nothing may be accepted that could not later be read back and sent to an agent. */
    private static byte[] sendable(Manifest manifest) {
        byte[] json = StoredManifest.write(manifest.objects(), manifest.patches());
        if (json.length > MAX_JSON_BYTES) {
            throw ApiProblem.tooLarge("as JSON, the manifest is larger than " + (MAX_JSON_BYTES >> 20) + " MiB");
        }
        try {
            checkLengths(json);
        } catch (StreamConstraintsException e) {
            throw ApiProblem.tooLarge("the manifest has a key, text or number that is too long: "
                    + e.getOriginalMessage().replaceFirst(", from `.*`", ""));
        }
        return json;
    }

    /** Applies the parser's length limits to every token, without building a tree. */
    private static void checkLengths(byte[] json) {
        try (JsonParser parser = Json.MAPPER.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING) {
                    parser.streamReadConstraints().validateStringLength(parser.getStringLength());
                }
            }
        }
    }

    /** Ties the encrypted bytes to their workload, so that they cannot be moved to another's row. */
    private static String context(WorkloadKey key, WorkloadSpec spec) {
        return key + "@" + spec.digest();
    }
}
