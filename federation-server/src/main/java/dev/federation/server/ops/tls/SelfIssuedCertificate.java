package dev.federation.server.ops.tls;

import dev.federation.api.text.Excerpt;
import dev.federation.server.ops.settings.NetworkDefaults;
import dev.federation.server.ops.settings.StartupException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.bouncycastle.util.IPAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Issues the server's certificate at the start, and a new one each day. Its key is only ever in memory. */
@Component
@ConditionalOnProperty(SelfIssuedCertificate.CERTIFICATE)
final class SelfIssuedCertificate implements SslBundleRegistrar, AutoCloseable {
    static final String CERTIFICATE = "federation.tls.ca-certificate";

    private static final Logger LOG = LoggerFactory.getLogger(SelfIssuedCertificate.class);
    private static final String KEY = "federation.tls.ca-key";
    private static final String HOSTS = "federation.tls.hosts";

    private final CertificateAuthority authority;
    private final List<String> hosts;
    private final Scheduler time;
    private final Disposable.Swap renewal = Disposables.swap();

    @Autowired
    SelfIssuedCertificate(Environment environment) {
        this(environment, Schedulers.boundedElastic());
    }

    SelfIssuedCertificate(Environment environment, Scheduler time) {
        this.time = time;
        authority = authority(environment);
        hosts = hosts(environment);
    }

    @Override
    public void registerBundles(SslBundleRegistry registry) {
        if (caExpiry().isBefore(now())) {
            throw new StartupException(CERTIFICATE + " expired at " + caExpiry());
        }
        try {
            registry.registerBundle(NetworkDefaults.SELF_ISSUED, issue());
        } catch (IllegalArgumentException unusable) {
            throw new StartupException(KEY + " is not usable: " + unusable.getMessage(), unusable);
        }
        renewal.update(time.schedulePeriodically(() -> renew(registry), 1, 1, TimeUnit.DAYS));
    }

    @Override
    public void close() {
        renewal.dispose();
    }

    private void renew(SslBundleRegistry registry) {
        try {
            registry.updateBundle(NetworkDefaults.SELF_ISSUED, issue());
        } catch (RuntimeException failure) {
            LOG.error("Cannot renew the server's certificate; the next try is in a day", failure);
        }
    }

    private SslBundle issue() {
        if (Duration.between(now(), caExpiry()).compareTo(CertificateAuthority.SERVER_LIFETIME) < 0) {
            LOG.warn("{} expires at {}; give the agents its successor before then", CERTIFICATE, caExpiry());
        }
        return SslBundle.of(new PemSslStoreBundle(authority.issue(hosts, now()), null));
    }

    private Instant caExpiry() {
        return authority.certificate().getNotAfter().toInstant();
    }

    private Instant now() {
        return Instant.ofEpochMilli(time.now(TimeUnit.MILLISECONDS));
    }

    private static CertificateAuthority authority(Environment environment) {
        try {
            X509Certificate certificate = PemContent.of(environment.getProperty(CERTIFICATE, ""))
                    .getCertificates()
                    .get(0);
            if (certificate.getBasicConstraints() < 0) {
                throw new StartupException(CERTIFICATE + " is not a CA's certificate; for a server's, use server.ssl");
            }
            return new CertificateAuthority(
                    certificate,
                    Objects.requireNonNull(
                            PemContent.of(environment.getProperty(KEY, "")).getPrivateKey()));
        } catch (IllegalStateException unreadable) {
            throw new StartupException(CERTIFICATE + " and " + KEY + " must each hold PEM text", unreadable);
        }
    }

    /** The names for the certificate. Loopback is always among them, for kubectl port-forward. */
    private static List<String> hosts(Environment environment) {
        List<String> given = Binder.get(environment)
                .bind(HOSTS, Bindable.listOf(String.class))
                .orElseGet(List::of);
        for (String host : given) {
            if (!IPAddress.isValid(host) && !host.matches("(\\*\\.)?[A-Za-z0-9][A-Za-z0-9.-]*")) {
                throw new StartupException(HOSTS + " takes host names and addresses, not " + Excerpt.quoted(host));
            }
        }
        return Stream.concat(given.stream(), Stream.of("localhost", "127.0.0.1", "::1"))
                .distinct()
                .toList();
    }
}
