package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class PrometheusCheckConfiguration {
    @Bean
    CheckKind prometheusKind(CheckHttpClient client) {
        return new PrometheusCheckKind(client, Schedulers.parallel());
    }
}
