package dev.federation.server.ops.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The operator's limits on the calls that checks make.
 *
 * @param caFile authorities to trust besides the JVM's own
 */
@ConfigurationProperties("federation.checks")
public record CheckSettings(
        AllowedHosts allowedHosts,
        Duration callTimeout,
        int maxReplyBytes,
        int maxCallsPerHost,
        @Nullable Path caFile) {

    @ConstructorBinding
    CheckSettings(
            @DefaultValue List<String> allowedHosts,
            @DefaultValue("10s") String callTimeout,
            @DefaultValue("1048576") String maxReplyBytes,
            @DefaultValue("16") String maxCallsPerHost,
            @DefaultValue("") String caFile) {
        this(
                AllowedHosts.parse(allowedHosts),
                FederationProperties.duration("federation.checks.call-timeout", callTimeout),
                count("federation.checks.max-reply-bytes", maxReplyBytes),
                count("federation.checks.max-calls-per-host", maxCallsPerHost),
                caFile.isBlank() ? null : Path.of(caFile));
    }

    private static int count(String setting, String text) {
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new StartupException(setting + " must be a whole number from 1 to 999999999, not \"" + text + "\"");
        }
        return Integer.parseInt(text);
    }
}
