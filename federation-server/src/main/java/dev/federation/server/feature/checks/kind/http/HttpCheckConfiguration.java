package dev.federation.server.feature.checks.kind.http;

import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.store.encryption.ManifestCipher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class HttpCheckConfiguration {
    @Bean
    PendingCallbacks callbacks(FederationProperties settings, ManifestCipher cipher) {
        return new PendingCallbacks(settings.advertiseUrl(), cipher::digest);
    }

    @Bean
    CheckKind httpKind(CheckHttpClient client, PendingCallbacks callbacks) {
        return new HttpCheckKind(client, callbacks, Schedulers.parallel());
    }
}
