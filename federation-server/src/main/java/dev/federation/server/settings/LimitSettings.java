package dev.federation.server.settings;

import dev.federation.api.wire.Protocol;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code federation.limits.*} settings. Those that stand for memory default to a share of the heap.
 *
 * @param requestsPerSecond of one token, which may also save up that many
 * @param bodyMemoryBytes for the large bodies that are being handled at once
 * @param snapshotMemoryBytes for one cluster's snapshot
 * @param standbyConnections that a standby forwards, each of which costs two sockets
 */
@ConfigurationProperties("federation.limits")
public record LimitSettings(
        long requestsPerSecond,
        long streams,
        long streamsPerToken,
        long pendingPerNamespace,
        long bodyMemoryBytes,
        long snapshotMemoryBytes,
        long agentMessageBytes,
        long agentBytesPerSecond,
        long standbyConnections) {
    private static final String PREFIX = "federation.limits.";
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final long HEAP_BYTES_PER_STREAM = 32 << 10;

    @ConstructorBinding
    LimitSettings(
            @DefaultValue("20000") String requestsPerSecond,
            @Nullable String streams,
            @Nullable String streamsPerToken,
            @DefaultValue("200000") String pendingPerNamespace,
            @Nullable String bodyMemory,
            @Nullable String snapshotMemory,
            @Nullable String agentMessage,
            @DefaultValue("32Mi") String agentBytesPerSecond,
            @DefaultValue("20000") String standbyConnections) {
        this(
                count("requests-per-second", requestsPerSecond),
                streams(streams),
                streamsPerToken == null
                        ? Math.max(1, streams(streams) / 4 * 3)
                        : count("streams-per-token", streamsPerToken),
                count("pending-per-namespace", pendingPerNamespace),
                size("body-memory", bodyMemory, HEAP_BYTES / 4),
                size("snapshot-memory", snapshotMemory, HEAP_BYTES / 4),
                Math.min(
                        size("agent-message", agentMessage, Math.max(4 << 20, HEAP_BYTES / 64)),
                        Protocol.MAX_MESSAGE_BYTES),
                LogSettings.size(PREFIX + "agent-bytes-per-second", agentBytesPerSecond),
                count("standby-connections", standbyConnections));
    }

    private static long streams(@Nullable String text) {
        return text == null ? HEAP_BYTES / HEAP_BYTES_PER_STREAM : count("streams", text);
    }

    private static long size(String setting, @Nullable String text, long otherwise) {
        return text == null ? otherwise : LogSettings.size(PREFIX + setting, text);
    }

    private static long count(String setting, String text) {
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new WrongSetting(
                    PREFIX + setting + " must be a whole number from 1 to 999999999, not \"" + text + "\"");
        }
        return Long.parseLong(text);
    }
}
