package dev.federation.server.log;

import dev.federation.api.wire.LogText;
import java.nio.ByteBuffer;

/**
 * Lines to send.
 *
 * @param from the number of the first that is to be sent
 * @param prefixed whether each gets its pod and container before it
 */
record Passage(Chunk chunk, long from, boolean prefixed) {
    /** Stands for the lines that are gone, so that a client which resumes after it is not told again. */
    static Passage cut(long from, long to) {
        byte[] mark = LogText.remark("the log is cut here: " + (to - from) + " earlier line(s) are no longer kept");
        return new Passage(new Chunk(to, 0, 1, new LogText("", "", ByteBuffer.wrap(mark))), to - 1, false);
    }
}
