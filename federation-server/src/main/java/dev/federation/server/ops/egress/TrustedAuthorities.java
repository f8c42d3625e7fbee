package dev.federation.server.ops.egress;

import dev.federation.api.net.Certificates;
import dev.federation.server.ops.settings.StartupException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.client.HttpClient;

/** Adds an operator's certificate authorities to those that an HTTP client trusts. */
public final class TrustedAuthorities {
    private TrustedAuthorities() {}

    /** A client that trusts the JVM's authorities, and those in the file that the setting names. */
    public static HttpClient trusting(HttpClient client, String setting, @Nullable Path file) {
        if (file == null) {
            return client;
        }
        try {
            List<X509Certificate> trusted = new ArrayList<>(Certificates.read(file, setting));
            TrustManagerFactory jvm = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            jvm.init((KeyStore) null);
            for (TrustManager manager : jvm.getTrustManagers()) {
                if (manager instanceof X509TrustManager x509) {
                    trusted.addAll(List.of(x509.getAcceptedIssuers()));
                }
            }
            SslContext trust =
                    SslContextBuilder.forClient().trustManager(trusted).build();
            return client.secure(tls -> tls.sslContext(trust));
        } catch (IllegalArgumentException | IOException | GeneralSecurityException e) {
            throw new StartupException(
                    setting + " must be a readable file of PEM certificates, and " + file + " is not", e);
        }
    }
}
