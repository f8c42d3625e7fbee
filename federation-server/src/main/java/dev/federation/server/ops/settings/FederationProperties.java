package dev.federation.server.ops.settings;

import dev.federation.api.text.Durations;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationStyle;

/**
 * The {@code federation.*} settings. Durations are bound as text, since Spring Boot would refuse {@code 1h30m} and
 * take a bare {@code 15} for milliseconds.
 *
 * @param adminToken as set; {@link ServerSecrets} has the one in force
 * @param encryptionKey as set; {@link ServerSecrets} has the one in force
 */
@ConfigurationProperties("federation")
public record FederationProperties(
        Path dataDir,
        @Nullable String adminToken,
        @Nullable String encryptionKey,
        @Nullable String previousEncryptionKey,
        @Nullable URI advertiseUrl,
        Clusters clusters,
        Queue queue,
        Duration retention,
        boolean startPaused) {

    @ConstructorBinding
    FederationProperties(
            @DefaultValue("./federation-data") String dataDir,
            @Nullable String adminToken,
            @Nullable String encryptionKey,
            @Nullable String previousEncryptionKey,
            @Nullable String advertiseUrl,
            @DefaultValue Clusters clusters,
            @DefaultValue Queue queue,
            @DefaultValue("7d") String retention,
            @DefaultValue("false") boolean startPaused) {
        this(
                directory(dataDir),
                adminToken,
                encryptionKey,
                previousEncryptionKey,
                advertiseUrl == null ? null : url(advertiseUrl),
                clusters,
                queue,
                duration("federation.retention", retention),
                startPaused);
    }

    /** How long a member may be silent before it is {@code Stale}, and before it is {@code Lost}. */
    public record Clusters(Duration staleAfter, Duration lostAfter) {
        public Clusters {
            if (staleAfter.compareTo(lostAfter) >= 0) {
                throw new StartupException(
                        "federation.clusters.stale-after must be shorter than federation.clusters.lost-after");
            }
        }

        @ConstructorBinding
        Clusters(@DefaultValue("15s") String staleAfter, @DefaultValue("5m") String lostAfter) {
            this(
                    duration("federation.clusters.stale-after", staleAfter),
                    duration("federation.clusters.lost-after", lostAfter));
        }
    }

    /** How long a waiting workload may be overtaken before room is kept for it as it becomes free. */
    public record Queue(Duration reserveAfter) {
        @ConstructorBinding
        Queue(@DefaultValue("10m") String reserveAfter) {
            this(duration("federation.queue.reserve-after", reserveAfter));
        }
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return "FederationProperties[dataDir=%s, advertiseUrl=%s, clusters=%s, queue=%s, retention=%s, startPaused=%s]"
                .formatted(dataDir, advertiseUrl, clusters, queue, retention, startPaused);
    }

    private static Path directory(String text) {
        if (text.isBlank()) {
            throw new StartupException("federation.data-dir must not be blank");
        }
        return Path.of(text);
    }

    private static URI url(String text) {
        String rule = "federation.advertise-url must be an http or https URL with a host";
        try {
            URI url = new URI(text);
            if (url.getHost() == null || !("http".equals(url.getScheme()) || "https".equals(url.getScheme()))) {
                throw new StartupException(rule);
            }
            return url;
        } catch (URISyntaxException e) {
            throw new StartupException(rule, e);
        }
    }

    static Duration duration(String setting, String text) {
        String rule = setting + " must be a positive duration such as 90s, 1h30m or 7d, not \"" + text + "\"";
        try {
            Duration duration = text.matches("\\d+d|P.*") ? DurationStyle.detectAndParse(text) : Durations.parse(text);
            if (duration.toNanos() <= 0) {
                throw new StartupException(rule);
            }
            return duration;
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new StartupException(rule, e);
        }
    }
}
