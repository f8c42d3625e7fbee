package dev.federation.server.feature.checks.outgoing;

import dev.federation.server.ops.egress.EgressProxy;
import dev.federation.server.ops.settings.CheckSettings;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class OutgoingConfiguration {
    @Bean
    CheckHttpClient checkHttpClient(CheckSettings settings, EgressProxy egress) {
        return new CheckHttpClient(settings, egress, Schedulers.parallel());
    }
}
