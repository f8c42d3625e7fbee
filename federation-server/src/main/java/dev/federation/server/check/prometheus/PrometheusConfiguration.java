package dev.federation.server.check.prometheus;

import dev.federation.server.check.CheckKind;
import dev.federation.server.check.outgoing.Calls;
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
