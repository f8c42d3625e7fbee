package dev.federation.server.store.encryption;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** AES-GCM with a random nonce. A sealed message is the nonce, the ciphertext and the tag. */
final class AesGcm {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Reused, since looking up a Cipher and expanding its key cost more than encrypting a manifest. */
    private static final ThreadLocal<Cipher> CIPHERS = new ThreadLocal<>();

    private AesGcm() {}

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** The result starts with {@code header}, which is authenticated along with the context but not encrypted. */
    static byte[] seal(SecretKey key, byte[] header, byte[] plain, String context) {
        byte[] nonce = randomBytes(NONCE_BYTES);
        ByteBuffer sealed = ByteBuffer.allocate(header.length + NONCE_BYTES + plain.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, key, header, nonce, context)
                    .doFinal(ByteBuffer.wrap(plain), sealed.put(header).put(nonce));
            return sealed.array();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
    }

    /** Empty if the key or the context is wrong, or the message was changed. */
    static Optional<byte[]> open(SecretKey key, int headerBytes, byte[] sealed, String context) {
        int start = headerBytes + NONCE_BYTES;
        if (sealed.length < start + TAG_BYTES) {
            return Optional.empty();
        }
        byte[] header = Arrays.copyOf(sealed, headerBytes);
        byte[] nonce = Arrays.copyOfRange(sealed, headerBytes, start);
        try {
            return Optional.of(cipher(Cipher.DECRYPT_MODE, key, header, nonce, context)
                    .doFinal(sealed, start, sealed.length - start));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
    }

    private static Cipher cipher(int mode, SecretKey key, byte[] header, byte[] nonce, String context)
            throws GeneralSecurityException {
        Cipher cipher = CIPHERS.get();
        if (cipher == null) {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
            CIPHERS.set(cipher);
        }
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
        cipher.updateAAD(header);
        cipher.updateAAD(context.getBytes(StandardCharsets.UTF_8));
        return cipher;
    }
}
