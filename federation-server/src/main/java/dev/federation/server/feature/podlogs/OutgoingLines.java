package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.LogText;
import java.nio.ByteBuffer;

/**
 * Lines to send.
 *
 * @param from the number of the first that is to be sent
 * @param prefix what goes before each
 */
record OutgoingLines(LogChunk chunk, long from, String prefix) {
    /** Stands for the lines that are gone, so that a client which resumes after it is not told again. */
    static OutgoingLines cut(long from, long to) {
        return remark("the log is cut here: " + (to - from) + " earlier line(s) are no longer kept", to);
    }

    static OutgoingLines missing(String cluster, long next) {
        return remark("lines may be missing: cluster " + cluster + " is away or has not caught up", next);
    }

    /** No lines, only the place from which a client can resume. */
    static OutgoingLines bookmark(long next) {
        return new OutgoingLines(new LogChunk(next, 0, 0, "", new LogText("", "", ByteBuffer.allocate(0))), next, "");
    }

    /** It is not stored, and a client that resumes after it goes on with that line. */
    private static OutgoingLines remark(String text, long next) {
        LogText mark = new LogText("", "", ByteBuffer.wrap(LogText.remark(text)));
        return new OutgoingLines(new LogChunk(next, 0, 1, "", mark), next - 1, "");
    }
}
