package dev.federation.server.check.outgoing;

import dev.federation.server.settings.WrongSetting;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Whose certificates are trusted. */
final class Authorities {
    private Authorities() {}

    static SslContext ofTheJvmAnd(Path file) {
        String rule = "federation.checks.ca-file must be a readable file of PEM certificates, and " + file + " is not";
        try (InputStream pem = Files.newInputStream(file)) {
            List<X509Certificate> trusted = new ArrayList<>();
            CertificateFactory.getInstance("X.509")
                    .generateCertificates(pem)
                    .forEach(certificate -> trusted.add((X509Certificate) certificate));
            if (trusted.isEmpty()) {
                throw new WrongSetting(rule);
            }
            TrustManagerFactory jvm = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            jvm.init((KeyStore) null);
            for (TrustManager manager : jvm.getTrustManagers()) {
                if (manager instanceof X509TrustManager x509) {
                    trusted.addAll(List.of(x509.getAcceptedIssuers()));
                }
            }
            return SslContextBuilder.forClient().trustManager(trusted).build();
        } catch (IOException | GeneralSecurityException e) {
            throw new WrongSetting(rule, e);
        }
    }
}
