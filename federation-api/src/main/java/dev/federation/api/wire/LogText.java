package dev.federation.api.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Whole lines of one container, as the bytes that it wrote. Each ends with a newline.
 *
 * @param pod empty, as is the container, for a remark on the whole log
 */
public record LogText(String pod, String container, ByteBuffer lines) {
    /** A longer line is split. */
    public static final int MAX_LINE_BYTES = 64 << 10;

    /** A line that Federation adds to a log, with a prefix that shows its origin. */
    public static byte[] remark(String text) {
        return ("[federation] " + text.replaceAll("\\p{Cc}+", " ").strip() + "\n").getBytes(StandardCharsets.UTF_8);
    }

    public byte[] bytes() {
        byte[] bytes = new byte[lines.remaining()];
        lines.duplicate().get(bytes);
        return bytes;
    }
}
