package dev.federation.server.check.outgoing;

import dev.federation.server.egress.Egress;
import dev.federation.server.settings.CheckSettings;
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
