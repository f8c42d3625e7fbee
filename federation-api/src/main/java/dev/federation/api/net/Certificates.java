package dev.federation.api.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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

/** Reads a file of authorities, and says why a peer's certificate was refused. */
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
