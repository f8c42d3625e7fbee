package dev.federation.server.ops.bootstrap;

import dev.federation.api.json.Json;
import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.ops.tls.CertificateAuthority;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code federation-server create-secrets}: creates the Secrets that its environment variables name, unless they exist.
 * It never changes a Secret. They belong to no Helm release, so an uninstall or a prune leaves them.
 */
public final class CreateSecrets {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Map<String, String> environment;
    private final SecretsClient api;

    private CreateSecrets(Map<String, String> environment) throws IOException {
        this.environment = environment;
        api = new SecretsClient(
                required("KUBERNETES_SERVICE_HOST"),
                required("KUBERNETES_SERVICE_PORT"),
                Path.of(required("FEDERATION_SERVICE_ACCOUNT_DIR")));
    }

    /** Returns the exit code. */
    public static int run(Map<String, String> environment) {
        try {
            CreateSecrets command = new CreateSecrets(environment);
            command.keys();
            command.authority();
            return 0;
        } catch (IOException | IllegalArgumentException failure) {
            System.err.println("federation-server create-secrets failed: " + failure.getMessage());
            return 1;
        }
    }

    private void keys() throws IOException {
        String name = environment.get("FEDERATION_KEYS_SECRET");
        if (name == null || api.secret(name).isPresent()) {
            return;
        }
        String dataDir = environment.get("FEDERATION_DATA_DIR");
        if (dataDir != null && Files.exists(DataDirectory.databaseIn(Path.of(dataDir)))) {
            throw new IOException("the volume holds a database whose key was in the Secret " + name
                    + "; restore that, set keys.existingSecret, or delete the PVC to start afresh");
        }
        create(
                name,
                "Opaque",
                Map.of(
                        "admin-token", random(Base64.getUrlEncoder().withoutPadding()),
                        "encryption-key", random(Base64.getEncoder())));
    }

    /** The certificate is also put in a ConfigMap of the same name, for those who must not read the key. */
    private void authority() throws IOException {
        String name = environment.get("FEDERATION_CA_SECRET");
        if (name == null) {
            return;
        }
        Optional<JsonNode> found = api.secret(name);
        JsonNode secret = found.isPresent() ? found.get() : createAuthority(name);
        byte[] certificate =
                Base64.getDecoder().decode(secret.at("/data/tls.crt").stringValue(""));
        if (certificate.length == 0) {
            throw new IOException("the Secret " + name + " has no tls.crt");
        }
        ObjectNode configMap = object("ConfigMap", name);
        configMap.putObject("data").put("ca.crt", new String(certificate, StandardCharsets.UTF_8));
        api.applyConfigMap(name, configMap);
    }

    private JsonNode createAuthority(String name) throws IOException {
        CertificateAuthority made = CertificateAuthority.create(Instant.now());
        return create(name, "kubernetes.io/tls", Map.of("tls.crt", made.certificatePem(), "tls.key", made.keyPem()));
    }

    private JsonNode create(String name, String type, Map<String, String> values) throws IOException {
        ObjectNode secret = object("Secret", name).put("type", type).put("immutable", true);
        ObjectNode data = secret.putObject("data");
        values.forEach((key, value) ->
                data.put(key, Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8))));
        JsonNode stored = api.createSecret(name, secret);
        System.out.println("The Secret " + name + " is created. Back it up");
        return stored;
    }

    /** Without the label app.kubernetes.io/instance, by which Argo CD finds what to prune. */
    private static ObjectNode object(String kind, String name) {
        ObjectNode object =
                Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", kind);
        object.putObject("metadata")
                .put("name", name)
                .putObject("labels")
                .put("app.kubernetes.io/part-of", "federation");
        return object;
    }

    private static String random(Base64.Encoder encoding) {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return encoding.encodeToString(bytes);
    }

    private String required(String variable) {
        String value = environment.getOrDefault(variable, "");
        if (value.isBlank()) {
            throw new IllegalArgumentException(
                    variable + " is not set; this command is for the chart's init container");
        }
        return value;
    }
}
