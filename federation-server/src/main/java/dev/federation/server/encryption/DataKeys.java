package dev.federation.server.encryption;

import dev.federation.server.settings.Secrets;
import dev.federation.server.settings.WrongSetting;
import java.util.NavigableMap;
import java.util.TreeMap;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Loads the data keys, making them on a database's first start. */
@Configuration(proxyBeanMethods = false)
class DataKeys {
    private static final int KEY_BYTES = 32;

    private final JdbcClient jdbc;
    private final SecretKey wrappingKey;

    DataKeys(JdbcClient jdbc, Secrets secrets) {
        this.jdbc = jdbc;
        this.wrappingKey = secrets.encryptionKey();
    }

    @Bean
    ManifestCipher manifestCipher() {
        return new ManifestCipher(
                load("manifest", "AES"),
                load("digest", "HmacSHA256").firstEntry().getValue());
    }

    private NavigableMap<Integer, SecretKey> load(String purpose, String algorithm) {
        jdbc.sql("insert into data_key (purpose, generation, wrapped) values (?, 1, ?) on conflict do nothing")
                .params(purpose, AesGcm.seal(wrappingKey, new byte[0], AesGcm.randomBytes(KEY_BYTES), purpose))
                .update();
        NavigableMap<Integer, SecretKey> keys = new TreeMap<>();
        jdbc.sql("select generation, wrapped from data_key where purpose = ?")
                .param(purpose)
                .query(row -> {
                    byte[] key = unwrap(row.getBytes("wrapped"), purpose);
                    keys.put(row.getInt("generation"), new SecretKeySpec(key, algorithm));
                });
        return keys;
    }

    private byte[] unwrap(byte[] wrapped, String purpose) {
        return AesGcm.open(wrappingKey, 0, wrapped, purpose)
                .orElseThrow(() ->
                        new WrongSetting("federation.encryption-key is not the key that this database was made with"));
    }
}
