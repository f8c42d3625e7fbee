package dev.federation.agent.logs;

import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns one response of a kubelet into lines: without their timestamps, no longer than the limit, and only those after
 * a position. A line is split in the same places each time that it is read, so its parts count as lines.
 */
final class LogLineParser {
    private static final int LONGEST_STAMP = 40;
    private static final int LONGEST_ERROR = 300;

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final boolean expectsPosition;
    private Part part = Part.STAMP;
    private Instant stamp = Instant.EPOCH;
    private @Nullable Instant highest;
    private @Nullable Instant first;
    private int sinceHighest;
    private int toSkip;
    private boolean positionFound;
    private boolean gap;
    private @Nullable String kubeletError;

    private enum Part {
        STAMP,
        TEXT,
        UNSTAMPED
    }

    /** A position that is from an earlier run of the container is not expected to be in the response. */
    LogLineParser(LogPosition after, boolean expectsPosition) {
        this.highest = after.at();
        this.sinceHighest = after.lines();
        this.toSkip = after.lines();
        this.expectsPosition = expectsPosition;
    }

    /** The lines that these bytes complete. */
    byte[] take(byte[] bytes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length);
        int from = 0;
        while (from < bytes.length) {
            int to = from;
            while (to < bytes.length && bytes[to] != '\n' && (part != Part.STAMP || bytes[to] != ' ')) {
                to++;
            }
            add(bytes, from, to, out);
            if (to < bytes.length && bytes[to] == '\n') {
                endLine(out);
            } else if (to < bytes.length) {
                endStamp();
            }
            from = to + 1;
        }
        return out.toByteArray();
    }

    /** The last line, if it lacks its newline. To be asked once it is known that no more of it will come. */
    byte[] rest() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (part == Part.TEXT && line.size() > 0) {
            endLine(out);
        }
        return out.toByteArray();
    }

    /** True once, if the lines just taken are the first and the position was not before them. */
    boolean takeGap() {
        boolean found = gap;
        gap = false;
        return found;
    }

    /** Whether a response that has ended never came to the position, as when the node has just begun a new file. */
    boolean lacksPosition() {
        return expectsPosition && toSkip > 0 && !positionFound;
    }

    /** The time of the first line that was passed on. */
    @Nullable
    Instant first() {
        return first;
    }

    /** A kubelet that fails after it has sent its status line says why in a last line that has no timestamp. */
    Optional<String> kubeletError() {
        return Optional.ofNullable(
                part != Part.TEXT && line.size() > 0 ? line.toString(StandardCharsets.UTF_8) : kubeletError);
    }

    @Nullable
    Instant highest() {
        return highest;
    }

    int sinceHighest() {
        return sinceHighest;
    }

    private void add(byte[] bytes, int from, int to, ByteArrayOutputStream out) {
        if (part != Part.TEXT) {
            line.write(bytes, from, Math.max(0, Math.min(to - from, LONGEST_ERROR - line.size())));
            return;
        }
        line.write(bytes, from, to - from);
        while (line.size() > LogText.MAX_LINE_BYTES) {
            byte[] all = line.toByteArray();
            int cut = LogText.MAX_LINE_BYTES;
            // Not within a UTF-8 character, which has at most three bytes after its first.
            while (cut > LogText.MAX_LINE_BYTES - 3 && (all[cut] & 0xC0) == 0x80) {
                cut--;
            }
            emit(all, cut, out);
            line.reset();
            line.write(all, cut, all.length - cut);
        }
    }

    private void endStamp() {
        Optional<Instant> parsed = line.size() > LONGEST_STAMP ? Optional.empty() : parse();
        if (parsed.isPresent()) {
            stamp = parsed.get();
            kubeletError = null;
            part = Part.TEXT;
            line.reset();
        } else {
            part = Part.UNSTAMPED;
            line.write(' ');
        }
    }

    private Optional<Instant> parse() {
        try {
            return Optional.of(OffsetDateTime.parse(line.toString(StandardCharsets.US_ASCII))
                    .toInstant());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private void endLine(ByteArrayOutputStream out) {
        if (part == Part.TEXT) {
            emit(line.toByteArray(), line.size(), out);
        } else if (line.size() > 0) {
            kubeletError = line.toString(StandardCharsets.UTF_8);
        }
        line.reset();
        part = Part.STAMP;
    }

    private void emit(byte[] text, int length, ByteArrayOutputStream out) {
        if (highest == null || stamp.isAfter(highest)) {
            gap |= lacksPosition();
            toSkip = 0;
            highest = stamp;
            sinceHighest = 0;
        } else if (toSkip > 0) {
            positionFound |= stamp.equals(highest);
            toSkip -= positionFound ? 1 : 0;
            return;
        }
        first = first == null ? stamp : first;
        sinceHighest++;
        out.write(text, 0, length);
        out.write('\n');
    }
}
