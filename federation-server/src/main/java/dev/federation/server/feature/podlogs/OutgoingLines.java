package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.LogText;
import java.nio.ByteBuffer;

/**
 * Lines to send to a client.
 *
 * @param from the number of the chunk's first line that is to be sent
 * @param prefix the text that goes before each line
 */
record OutgoingLines(LogChunk chunk, long from, String prefix) {
    /** A remark in place of trimmed lines. A client that resumes after it does not get the remark again. */
    static OutgoingLines cut(long from, long to) {
        return remark("the log is cut here: " + (to - from) + " earlier line(s) are no longer kept", to);
    }

    static OutgoingLines missing(String cluster, long next) {
        return remark("lines may be missing: cluster " + cluster + " is away or has not caught up", next);
    }

    /** Has no lines, and only tells the client the position from which it can resume. */
    static OutgoingLines bookmark(long next) {
        return new OutgoingLines(new LogChunk(next, 0, 0, "", new LogText("", "", ByteBuffer.allocate(0))), next, "");
    }

    /** A line of the server's own, which is not stored. A client that resumes after it goes on at {@code next}. */
    private static OutgoingLines remark(String text, long next) {
        LogText mark = new LogText("", "", ByteBuffer.wrap(LogText.remark(text)));
        return new OutgoingLines(new LogChunk(next, 0, 1, "", mark), next - 1, "");
    }
}
