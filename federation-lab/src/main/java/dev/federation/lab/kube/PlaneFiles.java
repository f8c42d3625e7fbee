package dev.federation.lab.kube;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.UUID;

/** The keys and settings that a control plane's programs read, all made for that plane alone. */
record PlaneFiles(Path directory) {
    Path tokens() {
        return directory.resolve("tokens.csv");
    }

    Path serviceAccountKey() {
        return directory.resolve("service-account.key");
    }

    /** The API server writes it on its first start. */
    Path certificate() {
        return directory.resolve("apiserver.crt");
    }

    Path kubeconfig() {
        return directory.resolve("kubeconfig");
    }

    Path schedulerConfig() {
        return directory.resolve("scheduler.yaml");
    }

    void write(String name, int apiPort) {
        String token = UUID.randomUUID().toString();
        try {
            Files.writeString(tokens(), token + ",admin,admin,system:masters\n");
            Files.writeString(serviceAccountKey(), newPrivateKey());
            Files.writeString(kubeconfig(), """
                    apiVersion: v1
                    kind: Config
                    current-context: %1$s
                    contexts: [{name: %1$s, context: {cluster: %1$s, user: %1$s}}]
                    clusters: [{name: %1$s, cluster: {server: "https://127.0.0.1:%2$d", certificate-authority: "%3$s"}}]
                    users: [{name: %1$s, user: {token: "%4$s"}}]
                    """.formatted(name, apiPort, certificate(), token));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write into " + directory, e);
        }
        writeSchedulerConfig("");
    }

    void writeSchedulerConfig(String extra) {
        try {
            Files.writeString(schedulerConfig(), """
                    apiVersion: kubescheduler.config.k8s.io/v1
                    kind: KubeSchedulerConfiguration
                    leaderElection: {leaderElect: false}
                    clientConnection: {kubeconfig: "%s", qps: 1000, burst: 1000}
                    """.formatted(kubeconfig()) + extra);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write into " + directory, e);
        }
    }

    private static String newPrivateKey() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
            return "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                    + "\n-----END PRIVATE KEY-----\n";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this JDK has no RSA", e);
        }
    }
}
