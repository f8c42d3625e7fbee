package dev.federation.server.store.encryption;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.SecretKey;

/** Encrypts and fingerprints what users submit. Thread-safe, and never blocks. */
public final class ManifestCipher {
    private static final byte FORMAT = 1;

    /** The format, then the generation of the data key. */
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    private static final int DIGEST_BYTES = 16;

    private final NavigableMap<Integer, SecretKey> keysByGeneration;
    private final SecretKey digestKey;

    ManifestCipher(NavigableMap<Integer, SecretKey> keysByGeneration, SecretKey digestKey) {
        this.keysByGeneration = keysByGeneration;
        this.digestKey = digestKey;
    }

    /** The generation of the newest data key, which a server must have to become active. */
    public int generation() {
        return keysByGeneration.lastKey();
    }

    /** The context names the row and must be given again to decrypt, so that rows cannot be swapped. */
    public byte[] encrypt(byte[] plain, String context) {
        Map.Entry<Integer, SecretKey> newest = keysByGeneration.lastEntry();
        byte[] header = ByteBuffer.allocate(HEADER_BYTES)
                .put(FORMAT)
                .putInt(newest.getKey())
                .array();
        return AesGcm.seal(newest.getValue(), header, plain, context);
    }

    /** Throws {@link IllegalStateException} if the bytes were changed, or sealed for another context or database. */
    public byte[] decrypt(byte[] sealed, String context) {
        return keyOf(sealed)
                .flatMap(key -> AesGcm.open(key, HEADER_BYTES, sealed, context))
                .orElseThrow(() -> new IllegalStateException("the stored data of " + context + " cannot be decrypted"));
    }

    /**
     * 32 hex digits, the same for the life of the database. Keyed, so that nobody can confirm a guess at a Secret's
     * value from it.
     */
    public String digest(byte[] content) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(digestKey);
            return HexFormat.of().formatHex(mac.doFinal(content), 0, DIGEST_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("HMAC-SHA256 is not available", e);
        }
    }

    private Optional<SecretKey> keyOf(byte[] sealed) {
        if (sealed.length < HEADER_BYTES || sealed[0] != FORMAT) {
            return Optional.empty();
        }
        return Optional.ofNullable(keysByGeneration.get(ByteBuffer.wrap(sealed).getInt(1)));
    }
}
