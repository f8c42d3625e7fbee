package dev.federation.server.ops.settings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The admin token and the encryption key in force, whether set or generated. */
public record ServerSecrets(
        String adminToken,
        SecretKey encryptionKey,
        @Nullable SecretKey previousEncryptionKey) {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSecrets.class);
    private static final String TOKEN = "federation.admin-token";
    private static final String KEY = "federation.encryption-key";

    /** @param directory null with an external database, whose servers must all be given the same secrets */
    static ServerSecrets resolve(FederationProperties settings, @Nullable DataDirectory directory) {
        String token = settings.adminToken();
        String key = settings.encryptionKey();
        String previous = settings.previousEncryptionKey();
        return new ServerSecrets(
                token != null ? token(token, TOKEN) : storedToken(required(directory, TOKEN)),
                key != null ? key(key, KEY) : storedKey(required(directory, KEY)),
                previous == null || previous.isBlank() ? null : key(previous, "federation.previous-encryption-key"));
    }

    @Override
    public String toString() {
        return "Secrets[hidden]";
    }

    private static DataDirectory required(@Nullable DataDirectory directory, String setting) {
        if (directory == null) {
            throw new StartupException(setting + " must be set when spring.datasource.url is");
        }
        return directory;
    }

    private static String storedToken(DataDirectory directory) {
        Path file = directory.root().resolve("admin-token");
        String token =
                token(directory.secret("admin-token", Base64.getUrlEncoder().withoutPadding()), file.toString());
        LOG.info("The admin token is in {}", file);
        return token;
    }

    private static SecretKey storedKey(DataDirectory directory) {
        Path file = directory.root().resolve("encryption-key");
        if (Files.notExists(file) && Files.exists(directory.database())) {
            throw new StartupException(KEY + " is not set and " + file + " is missing, but the database needs its key");
        }
        SecretKey key = key(directory.secret("encryption-key", Base64.getEncoder()), file.toString());
        LOG.info("The encryption key is in {}; back it up with the database", file);
        return key;
    }

    private static String token(String text, String source) {
        if (text.isBlank()) {
            throw new StartupException(source + " must not be blank");
        }
        if (!text.strip().matches("\\p{Print}+")) {
            throw new StartupException(source + " must be printable ASCII, since it travels in an HTTP header");
        }
        TokenStrength.weakness(text.strip()).ifPresent(why -> {
            throw new StartupException(
                    source + " is too weak, since " + why + "; make a random admin token with: openssl rand -hex 32");
        });
        return text.strip();
    }

    private static SecretKey key(String text, String source) {
        if (!text.strip().matches("[A-Za-z0-9+/]{43}=?")) {
            throw new StartupException(source + " must be 32 bytes in base64, as from: openssl rand -base64 32");
        }
        return new SecretKeySpec(Base64.getDecoder().decode(text.strip()), "AES");
    }
}
