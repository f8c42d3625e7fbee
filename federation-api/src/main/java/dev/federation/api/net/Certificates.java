package dev.federation.api.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateFactory;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Reads a file of CA certificates, and explains why a peer's certificate was rejected. */
public final class Certificates {
    private static final Pattern OTHER_NAME = Pattern.compile("No (subject alternative|name matching)");

    private Certificates() {}

    /**
     * Throws {@link IllegalArgumentException} unless the file holds at least one certificate.
     *
     * @param source what an error calls the file
     */
    public static List<X509Certificate> read(Path file, String source) {
        String none = source + " " + file + " holds no PEM certificate";
        try (InputStream pem = Files.newInputStream(file)) {
            List<X509Certificate> all = CertificateFactory.getInstance("X.509").generateCertificates(pem).stream()
                    .map(X509Certificate.class::cast)
                    .toList();
            if (all.isEmpty()) {
                throw new IllegalArgumentException(none);
            }
            return all;
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read " + source + " " + file, unreadable);
        } catch (CertificateException malformed) {
            throw new IllegalArgumentException(none, malformed);
        }
    }

    /** TLS that trusts only the certificates in the file, which is read as by {@link #read}. */
    public static SSLContext trustingOnly(Path file, String source) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate certificate : read(file, source)) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("every JDK can make a trust store in memory", e);
        }
    }

    /**
     * Empty if the failure is not about a certificate.
     *
     * @param setting where the user names the authorities to trust
     */
    public static Optional<String> refusal(Throwable failure, String setting) {
        String problem = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateExpiredException || cause instanceof CertificateNotYetValidException) {
                return Optional.of("its certificate has expired, or is not valid yet");
            }
            if (cause instanceof CertificateException
                    && OTHER_NAME.matcher(String.valueOf(cause.getMessage())).find()) {
                return Optional.of("its certificate is for another host name");
            }
            if (cause instanceof CertificateException
                    || cause instanceof CertPathBuilderException
                    || cause instanceof CertPathValidatorException) {
                problem = "its certificate is not trusted; name its authority's PEM file in " + setting;
            }
        }
        return Optional.ofNullable(problem);
    }
}
