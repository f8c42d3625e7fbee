package dev.federation.server.ops.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.ops.settings.NetworkDefaults;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.junit.jupiter.api.Test;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.mock.env.MockEnvironment;
import reactor.test.scheduler.VirtualTimeScheduler;

class SelfIssuedCertificateTest {
    private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
    private final DefaultSslBundleRegistry registry = new DefaultSslBundleRegistry();
    private final CertificateAuthority authority = CertificateAuthority.create(Instant.EPOCH);
    private final MockEnvironment settings = new MockEnvironment()
            .withProperty("federation.tls.ca-certificate", authority.certificatePem())
            .withProperty("federation.tls.ca-key", authority.keyPem())
            .withProperty("federation.tls.hosts", "hub.test,192.0.2.1");

    @Test
    void aServerThatOutlivesItsFirstCertificateHasAValidOneForTheSameHosts() throws GeneralSecurityException {
        new SelfIssuedCertificate(settings, time).registerBundles(registry);
        registry.addBundleUpdateHandler(NetworkDefaults.SELF_ISSUED, renewed -> {});
        Instant later = served().getNotAfter().toInstant().plus(Duration.ofDays(1));

        time.advanceTimeTo(later);

        served().checkValidity(Date.from(later));
        served().verify(authority.certificate().getPublicKey());
        assertThat(served().getSubjectAlternativeNames())
                .map(name -> name.get(1).toString())
                .contains("hub.test", "192.0.2.1", "localhost", "127.0.0.1");
        assertThat(authority.certificate().getNotAfter()).isAfter("9000-01-01");
    }

    @Test
    void aKeyThatIsNotTheCertificatesIsRefusedByName() {
        settings.setProperty(
                "federation.tls.ca-key",
                CertificateAuthority.create(Instant.EPOCH).keyPem());
        assertThatThrownBy(() -> new SelfIssuedCertificate(settings, time).registerBundles(registry))
                .hasMessageContaining("federation.tls.ca-key is not usable");

        settings.setProperty("federation.tls.ca-key", "");
        assertThatThrownBy(() -> new SelfIssuedCertificate(settings, time)).hasMessageContaining("must each hold PEM");
    }

    private X509Certificate served() throws GeneralSecurityException {
        KeyStore store =
                registry.getBundle(NetworkDefaults.SELF_ISSUED).getStores().getKeyStore();
        return (X509Certificate) store.getCertificate(store.aliases().nextElement());
    }
}
