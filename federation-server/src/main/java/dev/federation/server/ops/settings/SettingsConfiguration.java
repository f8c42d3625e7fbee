package dev.federation.server.ops.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({
    FederationProperties.class,
    CheckSettings.class,
    LogSettings.class,
    AuditSettings.class,
    LeaseSettings.class,
    LimitSettings.class
})
class SettingsConfiguration {
    @Bean
    @Conditional(NoDatasourceUrl.class)
    DataDirectory dataDirectory(FederationProperties settings) {
        return DataDirectory.open(settings.dataDir());
    }

    @Bean
    ServerSecrets secrets(FederationProperties settings, @Nullable DataDirectory directory) {
        return ServerSecrets.resolve(settings, directory);
    }
}
