package dev.federation.server.feature.checks.kind.http;

import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.kind.outgoing.Calls;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.store.encryption.ManifestCipher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class HttpConfiguration {
    @Bean
    Callbacks callbacks(FederationProperties settings, ManifestCipher cipher) {
        return new Callbacks(settings.advertiseUrl(), cipher::digest);
    }

    @Bean
    CheckKind httpKind(Calls calls, Callbacks callbacks) {
        return new HttpKind(calls, callbacks, Schedulers.parallel());
    }
}
