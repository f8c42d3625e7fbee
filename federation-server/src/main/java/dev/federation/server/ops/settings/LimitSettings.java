package dev.federation.server.ops.settings;

import dev.federation.api.wire.Protocol;
import dev.federation.server.ops.settings.HeapBudget.Part;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code federation.limits.*} settings. The limits that cost memory share one {@link HeapBudget}.
 *
 * @param requestsPerSecond the rate for one token, and also its burst
 * @param authFailures how many wrong tokens one address may send before it is slowed down
 * @param standbyConnections how many connections a standby forwards; each costs two sockets
 */
@ConfigurationProperties("federation.limits")
public record LimitSettings(
        HeapBudget budget,
        long requestsPerSecond,
        long authFailures,
        long streamsPerToken,
        long pendingPerNamespace,
        long agentMessageBytes,
        long agentBytesPerSecond,
        long standbyConnections) {
    static final String PREFIX = "federation.limits.";
    private static final long LEAST_AGENT_MESSAGE_BYTES = 4 << 20;

    /** The memory of a forwarded connection's two sockets and their buffers. */
    private static final long BYTES_PER_RELAY = 32 << 10;

    @ConstructorBinding
    LimitSettings(
            @DefaultValue("20000") String requestsPerSecond,
            @DefaultValue("20") String authFailures,
            @Nullable String requests,
            @Nullable String streams,
            @Nullable String streamsPerToken,
            @DefaultValue("200000") String pendingPerNamespace,
            @Nullable String workloadMemory,
            @Nullable String bodyMemory,
            @Nullable String snapshotMemory,
            @Nullable String agentMessage,
            @DefaultValue("32Mi") String agentBytesPerSecond,
            @Nullable String standbyConnections) {
        this(
                HeapBudget.ofThisProcess(given(requests, streams, workloadMemory, bodyMemory, snapshotMemory)),
                requestsPerSecond,
                authFailures,
                streamsPerToken,
                pendingPerNamespace,
                agentMessage,
                agentBytesPerSecond,
                standbyConnections);
    }

    private LimitSettings(
            HeapBudget budget,
            String requestsPerSecond,
            String authFailures,
            @Nullable String streamsPerToken,
            String pendingPerNamespace,
            @Nullable String agentMessage,
            String agentBytesPerSecond,
            @Nullable String standbyConnections) {
        this(
                budget,
                count("requests-per-second", requestsPerSecond),
                count("auth-failures", authFailures),
                streamsPerToken == null
                        ? Math.max(1, budget.streams() / 2)
                        : count("streams-per-token", streamsPerToken),
                count("pending-per-namespace", pendingPerNamespace),
                agentMessage(agentMessage, budget.heapBytes()),
                size("agent-bytes-per-second", agentBytesPerSecond),
                standbyConnections(standbyConnections, budget.heapBytes()));
    }

    public long snapshotMemoryBytes() {
        return budget.snapshotBytes();
    }

    private static Map<Part, Long> given(
            @Nullable String requests,
            @Nullable String streams,
            @Nullable String workloadMemory,
            @Nullable String bodyMemory,
            @Nullable String snapshotMemory) {
        Map<Part, Long> given = new EnumMap<>(Part.class);
        read(Part.REQUESTS, requests, given);
        read(Part.STREAMS, streams, given);
        read(Part.WORKLOADS, workloadMemory, given);
        read(Part.BODIES, bodyMemory, given);
        read(Part.SNAPSHOT, snapshotMemory, given);
        return given;
    }

    private static void read(Part part, @Nullable String text, Map<Part, Long> given) {
        if (text != null) {
            given.put(part, part.isCounted() ? count(part.setting(), text) : size(part.setting(), text));
        }
    }

    private static long agentMessage(@Nullable String text, long heapBytes) {
        long bytes = Math.min(
                text == null ? Math.max(LEAST_AGENT_MESSAGE_BYTES, heapBytes / 64) : size("agent-message", text),
                Protocol.MAX_MESSAGE_BYTES);
        return atMost("agent-message", bytes, Math.max(LEAST_AGENT_MESSAGE_BYTES, heapBytes / 24), heapBytes);
    }

    /** A standby holds no workloads, bodies or snapshots, so its connections may have most of the heap. */
    private static long standbyConnections(@Nullable String text, long heapBytes) {
        long most = heapBytes / 4 * 3 / BYTES_PER_RELAY;
        return text == null
                ? Math.min(20_000, most)
                : atMost("standby-connections", count("standby-connections", text), most, heapBytes);
    }

    private static long atMost(String setting, long value, long most, long heapBytes) {
        if (value > most) {
            throw new StartupException(
                    "%s%s is %d, and a heap of %d MiB can bear %d; lower it, or raise the heap with -Xmx"
                            .formatted(PREFIX, setting, value, heapBytes >> 20, most));
        }
        return value;
    }

    private static long size(String setting, String text) {
        return LogSettings.size(PREFIX + setting, text);
    }

    private static long count(String setting, String text) {
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new StartupException(
                    PREFIX + setting + " must be a whole number from 1 to 999999999, not \"" + text + "\"");
        }
        return Long.parseLong(text);
    }
}
