package dev.federation.server.ops.settings;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The {@code federation.audit.*} settings. */
@ConfigurationProperties("federation.audit")
public record AuditSettings(Duration retention) {
    @ConstructorBinding
    AuditSettings(@DefaultValue("90d") String retention) {
        this(FederationProperties.duration("federation.audit.retention", retention));
    }
}
