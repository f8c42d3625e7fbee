package dev.federation.server.check.http;

import dev.federation.server.check.CheckKind;
import dev.federation.server.check.outgoing.Calls;
import dev.federation.server.encryption.ManifestCipher;
import dev.federation.server.settings.FederationProperties;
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
