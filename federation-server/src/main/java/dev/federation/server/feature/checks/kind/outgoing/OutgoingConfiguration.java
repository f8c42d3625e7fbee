package dev.federation.server.feature.checks.kind.outgoing;

import dev.federation.server.ops.egress.Egress;
import dev.federation.server.ops.settings.CheckSettings;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

@Configuration(proxyBeanMethods = false)
class OutgoingConfiguration {
    @Bean
    Calls calls(CheckSettings settings, Egress egress) {
        return new Calls(settings, egress, Schedulers.parallel());
    }
}
