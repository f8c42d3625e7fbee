package dev.federation.server.ops.settings;

import static dev.federation.server.ops.settings.FederationPropertiesTest.bind;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerSecretsTest {
    private static final String TOKEN = "federation.admin-token";
    private static final String KEY = "federation.encryption-key";
    private static final String GOOD = "admin-token-0123456789abcdef";

    @TempDir
    Path root;

    @Test
    void generatedSecretsAreKept() throws IOException {
        try (DataDirectory directory = DataDirectory.open(root)) {
            assertThat(ServerSecrets.resolve(bind(Map.of()), directory))
                    .isEqualTo(ServerSecrets.resolve(bind(Map.of()), directory));
        }
    }

    @Test
    void givenSecretsAreNotWrittenDownAndLoseOnlyTheirSurroundingSpace() throws IOException {
        try (DataDirectory directory = DataDirectory.open(root)) {
            ServerSecrets secrets =
                    ServerSecrets.resolve(bind(Map.of(TOKEN, GOOD + "\n", KEY, keyOf(32) + "\n")), directory);
            assertThat(secrets.adminToken()).isEqualTo(GOOD);
            assertThat(root.toFile().list()).containsExactly("lock");
        }
    }

    @Test
    void aLostKeyIsNotReplacedByANewOne() throws IOException {
        try (DataDirectory directory = DataDirectory.open(root)) {
            Files.createDirectory(directory.database());
            assertThatThrownBy(() -> ServerSecrets.resolve(bind(Map.of()), directory))
                    .hasMessageContaining("encryption-key is missing");
            assertThat(root.resolve("encryption-key")).doesNotExist();
        }
    }

    @Test
    void anExternalDatabaseNeedsBothSecrets() {
        assertRefused(Map.of(KEY, keyOf(32)), TOKEN + " must be set");
        assertRefused(Map.of(TOKEN, GOOD), KEY + " must be set");
    }

    @Test
    void theKeyMustBe32BytesOfBase64() {
        for (String key : List.of(keyOf(31), keyOf(33), keyOf(16), "", "?".repeat(44))) {
            assertRefused(Map.of(TOKEN, GOOD, KEY, key), KEY + " must be 32 bytes");
        }
    }

    @Test
    void theTokenMustFitInAHeader() {
        assertRefused(Map.of(TOKEN, " "), TOKEN + " must not be blank");
        assertRefused(Map.of(TOKEN, "two\nlines"), TOKEN + " must be printable");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "changeme",
                "Zq7-Lw2_Xr9+Tk4/Mb6",
                "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                "abbabaababbaaabbbaabababbbaaabab",
                "passwordpasswordpassword",
                "changeme-changeme-changeme",
                "123456789012345678901234567890",
                "abcdefghijklmnopqrstuvwxyz",
                "secret00000000000000000000",
                "00000000-0000-0000-0000-000000000000"
            })
    void aWeakTokenIsRefusedWithoutBeingShown(String token) {
        assertThatThrownBy(() -> ServerSecrets.resolve(bind(Map.of(TOKEN, token, KEY, keyOf(32))), null))
                .hasMessageStartingWith(TOKEN + " is too weak")
                .hasMessageContaining("openssl rand")
                .hasMessageNotContaining(token);
    }

    @Test
    void randomTokensOfTwentyCharactersOrMoreAreTaken() {
        Random random = new Random(1);
        byte[] bytes = new byte[15];
        for (int i = 0; i < 20_000; i++) {
            random.nextBytes(bytes);
            assertThat(List.of(
                            HexFormat.of().formatHex(bytes, 0, 10),
                            Base64.getEncoder().encodeToString(bytes),
                            UUID.nameUUIDFromBytes(bytes).toString()))
                    .allMatch(token -> TokenStrength.weakness(token).isEmpty());
        }
    }

    @Test
    void aDataDirectoryMustBeWritableAndFree() throws IOException {
        Path underAFile = Files.createFile(root.resolve("file")).resolve("data");
        assertThatThrownBy(() -> DataDirectory.open(underAFile)).hasMessageContaining("is not a writable directory");
        try (DataDirectory held = DataDirectory.open(root)) {
            assertThatThrownBy(() -> DataDirectory.open(held.root())).hasMessageContaining("in use by another server");
        }
    }

    private static void assertRefused(Map<String, String> settings, String start) {
        assertThatThrownBy(() -> ServerSecrets.resolve(bind(settings), null))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith(start);
    }

    private static String keyOf(int bytes) {
        return Base64.getEncoder().encodeToString(new byte[bytes]);
    }
}
