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
 * Turns one response of a kubelet into lines. It strips their timestamps, skips the lines up to a stored position, and
 * splits lines that are too long. A line is split in the same places on every read, so a position can count its parts
 * as lines.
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

    /** {@code expectsPosition} is false if the position is from an earlier run, and so is not in this response. */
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

    /** The last line, if it lacks its newline. Call it only once no more bytes can come. */
    byte[] rest() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (part == Part.TEXT && line.size() > 0) {
            endLine(out);
        }
        return out.toByteArray();
    }

    /** Whether the response began after the stored position, so that lines are missing. True at most once. */
    boolean takeGap() {
        boolean found = gap;
        gap = false;
        return found;
    }

    /** Whether the response ended without containing the stored position, as when the node has just rotated the log. */
    boolean lacksPosition() {
        return expectsPosition && toSkip > 0 && !positionFound;
    }

    /** The timestamp of the first line that was returned. */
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
            // Do not cut within a UTF-8 character, which has at most three bytes after its first.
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
