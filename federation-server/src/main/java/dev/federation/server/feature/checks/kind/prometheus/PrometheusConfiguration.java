package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.kind.outgoing.Calls;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class PrometheusConfiguration {
    @Bean
    CheckKind prometheusKind(Calls calls) {
        return new PrometheusKind(calls, Schedulers.parallel());
    }
}
