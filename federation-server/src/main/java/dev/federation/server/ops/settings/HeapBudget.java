package dev.federation.server.ops.settings;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Divides the heap among everything that callers can make the server hold, so that every limit can be reached at once.
 * A fixed part is reserved for the server itself and for parsing one bundle. Each limit is a share of the rest.
 *
 * @param openFiles the most files that the process may have open
 * @param requests the most requests that are open at once, other than streams
 * @param snapshotBytes the most memory for one cluster's snapshot
 */
public record HeapBudget(
        long heapBytes,
        long openFiles,
        long requests,
        long streams,
        long workloadBytes,
        long bodyBytes,
        long snapshotBytes) {
    /** The memory of an open request or stream, with its connection and TLS session. */
    public static final long BYTES_PER_REQUEST = 48 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(HeapBudget.class);
    private static final long RESERVED_BYTES = 128 << 20;

    /** The least that {@code -Xmx256m} reports. Some garbage collectors leave a survivor space out of the count. */
    private static final long SMALL_HEAP_BYTES = 220 << 20;

    /** Enough for two bundles of the largest size, so that one caller's upload does not keep out another's. */
    private static final long LEAST_BODY_BYTES = 48 << 20;

    /** The limits that have a setting. */
    enum Part {
        REQUESTS("requests"),
        STREAMS("streams"),
        WORKLOADS("workload-memory"),
        BODIES("body-memory"),
        SNAPSHOT("snapshot-memory");

        private final String setting;

        Part(String setting) {
            this.setting = setting;
        }

        String setting() {
            return setting;
        }

        /** Whether it is a number of requests, and not of bytes. */
        boolean isCounted() {
            return this == REQUESTS || this == STREAMS;
        }

        private double bytes(long value) {
            return (double) value * (isCounted() ? BYTES_PER_REQUEST : 1);
        }

        private long byDefault(long spareBytes) {
            return switch (this) {
                case REQUESTS -> spareBytes / 16 / BYTES_PER_REQUEST;
                case STREAMS -> spareBytes / 4 / BYTES_PER_REQUEST;
                case BODIES -> Math.max(Math.min(LEAST_BODY_BYTES, spareBytes / 2), spareBytes / 5);
                case WORKLOADS, SNAPSHOT -> spareBytes / 4;
            };
        }
    }

    static HeapBudget ofThisProcess(Map<Part, Long> given) {
        long openFiles = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : 0;
        return of(Runtime.getRuntime().maxMemory(), openFiles > 0 ? openFiles : Integer.MAX_VALUE, given);
    }

    /**
     * If a limit is set above its default, the limits that are not set shrink to make up for it, to no less than a
     * quarter of their defaults.
     */
    static HeapBudget of(long heapBytes, long openFiles, Map<Part, Long> given) {
        if (heapBytes < SMALL_HEAP_BYTES) {
            LOG.warn(
                    "The heap is {} MiB, so the limits are very low, and large bundles are refused."
                            + " To serve several teams, give the server -Xmx256m or more",
                    heapBytes >> 20);
        }
        long spareBytes = spareOf(heapBytes);
        double extraBytes = given.entrySet().stream()
                .mapToDouble(
                        set -> set.getKey().bytes(set.getValue() - set.getKey().byDefault(spareBytes)))
                .sum();
        double unsetBytes = Stream.of(Part.values())
                .filter(part -> !given.containsKey(part))
                .mapToDouble(part -> part.bytes(part.byDefault(spareBytes)))
                .sum();
        if (extraBytes > unsetBytes * 3 / 4) {
            throw new StartupException("a heap of %d MiB cannot bear %s; lower that, or raise the heap with -Xmx"
                    .formatted(heapBytes >> 20, raised(given, spareBytes)));
        }
        double kept = extraBytes > 0 ? 1 - extraBytes / unsetBytes : 1;
        if (kept < 1) {
            LOG.info(
                    "To make room for {}, the other limits on memory are {}% of their defaults",
                    raised(given, spareBytes), Math.round(kept * 100));
        }
        ToLongFunction<Part> value =
                part -> given.getOrDefault(part, (long) ((double) part.byDefault(spareBytes) * kept));
        return new HeapBudget(
                heapBytes,
                openFiles,
                sockets(Part.REQUESTS, value, given, openFiles / 8),
                sockets(Part.STREAMS, value, given, openFiles / 2),
                value.applyAsLong(Part.WORKLOADS),
                value.applyAsLong(Part.BODIES),
                value.applyAsLong(Part.SNAPSHOT));
    }

    /** For connections that have yet to get their first reply. */
    public long newConnectionBytes() {
        return spareBytes() / 16;
    }

    /** For connections that are between two requests. */
    public long idleConnectionBytes() {
        return spareBytes() / 32;
    }

    /** For replies that their clients are slow to take. They are mostly outside the heap. */
    public long unsentReplyBytes() {
        return spareBytes() / 8;
    }

    /** For changes that watches have yet to send. */
    public long watchBacklogBytes() {
        return spareBytes() / 32;
    }

    public long manifestCacheBytes() {
        return Math.min(32 << 20, spareBytes() / 32);
    }

    private long spareBytes() {
        return spareOf(heapBytes);
    }

    private static long spareOf(long heapBytes) {
        return Math.max(heapBytes - RESERVED_BYTES, heapBytes / 4);
    }

    private static long sockets(Part part, ToLongFunction<Part> values, Map<Part, Long> given, long most) {
        long value = values.applyAsLong(part);
        if (value > most && given.containsKey(part)) {
            throw new StartupException("%s%s is %d, and the limit on open files allows %d; lower it, or raise ulimit -n"
                    .formatted(LimitSettings.PREFIX, part.setting, value, most));
        }
        return Math.min(value, most);
    }

    private static String raised(Map<Part, Long> given, long spareBytes) {
        return given.entrySet().stream()
                .filter(set -> set.getValue() > set.getKey().byDefault(spareBytes))
                .map(set -> "%s%s=%s (by default %s)"
                        .formatted(
                                LimitSettings.PREFIX,
                                set.getKey().setting,
                                show(set.getKey(), set.getValue()),
                                show(set.getKey(), set.getKey().byDefault(spareBytes))))
                .collect(Collectors.joining(" and "));
    }

    private static String show(Part part, long value) {
        return part.isCounted() ? Long.toString(value) : (value >> 20) + "Mi";
    }
}
