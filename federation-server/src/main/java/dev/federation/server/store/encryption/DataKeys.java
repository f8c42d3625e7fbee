package dev.federation.server.store.encryption;

import dev.federation.server.ops.settings.ServerSecrets;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Loads the data keys, making them on a database's first start. Only they are encrypted with the operator's key, so
 * changing that rewrites a few rows, in one transaction.
 */
@Configuration(proxyBeanMethods = false)
class DataKeys {
    private static final Logger LOG = LoggerFactory.getLogger(DataKeys.class);
    private static final int KEY_BYTES = 32;
    private static final String MANIFEST = "manifest";
    private static final String DIGEST = "digest";

    private final JdbcClient jdbc;
    private final ServerSecrets secrets;

    private record Row(String purpose, int generation, ByteBuffer wrapped) {}

    DataKeys(JdbcClient jdbc, ServerSecrets secrets) {
        this.jdbc = jdbc;
        this.secrets = secrets;
    }

    @Bean
    ManifestCipher manifestCipher(TransactionTemplate transaction) {
        return transaction.execute(status -> {
            jdbc.sql("lock table data_key in exclusive mode").update();
            List<Row> found = rows();
            if (found.isEmpty()) {
                add(MANIFEST);
                add(DIGEST);
            } else if (found.stream()
                    .anyMatch(row -> open(secrets.encryptionKey(), row).isEmpty())) {
                rotate(found);
            }
            List<Row> current = rows();
            return new ManifestCipher(
                    keys(current, MANIFEST, "AES"),
                    keys(current, DIGEST, "HmacSHA256").firstEntry().getValue());
        });
    }

    /**
     * Wraps the data keys with the new key. It also adds a data key that the previous key has never protected, for all
     * that is stored from now on.
     */
    private void rotate(List<Row> rows) {
        for (Row row : rows) {
            byte[] key = Optional.ofNullable(secrets.previousEncryptionKey())
                    .flatMap(previous -> open(previous, row))
                    .orElseThrow(() -> EncryptionKeyCheck.wrongKey(secrets));
            jdbc.sql("update data_key set wrapped = ? where purpose = ? and generation = ?")
                    .params(wrap(key, row.purpose()), row.purpose(), row.generation())
                    .update();
        }
        add(MANIFEST);
        LOG.info("The encryption key is changed; federation.previous-encryption-key is no longer needed");
    }

    private void add(String purpose) {
        jdbc.sql("insert into data_key (purpose, generation, wrapped) "
                        + "select ?, coalesce(max(generation), 0) + 1, ? from data_key where purpose = ?")
                .params(purpose, wrap(AesGcm.randomBytes(KEY_BYTES), purpose), purpose)
                .update();
    }

    private NavigableMap<Integer, SecretKey> keys(List<Row> rows, String purpose, String algorithm) {
        NavigableMap<Integer, SecretKey> keys = new TreeMap<>();
        rows.stream()
                .filter(row -> row.purpose().equals(purpose))
                .forEach(row -> keys.put(
                        row.generation(),
                        new SecretKeySpec(open(secrets.encryptionKey(), row).orElseThrow(), algorithm)));
        return keys;
    }

    private List<Row> rows() {
        return jdbc.sql("select purpose, generation, wrapped from data_key")
                .query((row, number) -> new Row(row.getString(1), row.getInt(2), ByteBuffer.wrap(row.getBytes(3))))
                .list();
    }

    private byte[] wrap(byte[] key, String purpose) {
        return AesGcm.seal(secrets.encryptionKey(), new byte[0], key, purpose);
    }

    private static Optional<byte[]> open(SecretKey key, Row row) {
        return AesGcm.open(key, 0, row.wrapped().array(), row.purpose());
    }
}
