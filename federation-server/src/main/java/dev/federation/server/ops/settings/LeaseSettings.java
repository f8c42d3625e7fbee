package dev.federation.server.ops.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code federation.lease.*} settings.
 *
 * @param duration how long after its last renewal another server may take over
 * @param peerHost where standbys reach this server; null to work it out
 */
@ConfigurationProperties("federation.lease")
public record LeaseSettings(Duration duration, @Nullable String peerHost) {
    public LeaseSettings {
        if (duration.toSeconds() < 1) {
            throw new StartupException("federation.lease.duration must be at least 1s");
        }
        if (peerHost != null && !peerHost.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*")) {
            throw new StartupException(
                    "federation.lease.peer-host must be a host name or an address, with no scheme or port");
        }
    }

    @ConstructorBinding
    LeaseSettings(@DefaultValue("10s") String duration, @Nullable String peerHost) {
        this(FederationProperties.duration("federation.lease.duration", duration), peerHost);
    }
}
