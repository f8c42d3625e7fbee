package dev.federation.server.store.encryption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class ManifestCipherTest {
    private static final byte[] PLAIN = "password: hunter2".getBytes(StandardCharsets.UTF_8);

    private final SecretKey key = randomKey();
    private final ManifestCipher cipher = cipher(Map.of(1, key));

    @Test
    void hidesTheTextDifferentlyEachTimeAndGivesItBack() {
        byte[] sealed = cipher.encrypt(PLAIN, "ci/a");
        assertThat(new String(sealed, StandardCharsets.ISO_8859_1)).doesNotContain("hunter2");
        assertThat(sealed).isNotEqualTo(cipher.encrypt(PLAIN, "ci/a"));
        assertThat(cipher.decrypt(sealed, "ci/a")).isEqualTo(PLAIN);
        assertThat(cipher.decrypt(cipher.encrypt(new byte[0], ""), "")).isEmpty();
    }

    @Test
    void refusesAnotherContextOrKey() {
        byte[] sealed = cipher.encrypt(PLAIN, "ci/a");
        assertUnreadable(cipher, sealed, "ci/b");
        assertUnreadable(cipher(Map.of(1, randomKey())), sealed, "ci/a");
    }

    @Test
    void noticesAnyChangedOrMissingByte() {
        byte[] sealed = cipher.encrypt(PLAIN, "ci/a");
        for (int i = 0; i < sealed.length; i++) {
            byte[] changed = sealed.clone();
            changed[i] ^= 1;
            assertUnreadable(cipher, changed, "ci/a");
            assertUnreadable(cipher, Arrays.copyOf(sealed, i), "ci/a");
        }
    }

    @Test
    void writesWithTheNewestKeyAndReadsWithAny() {
        ManifestCipher newer = cipher(Map.of(1, key, 2, randomKey()));
        assertThat(newer.decrypt(cipher.encrypt(PLAIN, "ci/a"), "ci/a")).isEqualTo(PLAIN);
        assertUnreadable(cipher, newer.encrypt(PLAIN, "ci/a"), "ci/a");
    }

    @Test
    void aDigestDependsOnTheContentAndTheKey() {
        assertThat(cipher.digest(PLAIN))
                .matches("[0-9a-f]{32}")
                .isEqualTo(cipher.digest(PLAIN.clone()))
                .isNotEqualTo(cipher.digest(new byte[0]))
                .isNotEqualTo(cipher(Map.of(1, key)).digest(PLAIN));
    }

    private static void assertUnreadable(ManifestCipher cipher, byte[] sealed, String context) {
        assertThatThrownBy(() -> cipher.decrypt(sealed, context)).hasMessageContaining("cannot be decrypted");
    }

    private static ManifestCipher cipher(Map<Integer, SecretKey> keys) {
        return new ManifestCipher(new TreeMap<>(keys), randomKey());
    }

    private static SecretKey randomKey() {
        return new SecretKeySpec(AesGcm.randomBytes(32), "AES");
    }
}
