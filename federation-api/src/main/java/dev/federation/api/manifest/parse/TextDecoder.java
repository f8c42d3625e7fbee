package dev.federation.api.manifest.parse;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Decodes a manifest as UTF-8, or as UTF-16 if it starts with that byte order mark. */
public final class TextDecoder {
    /** Concatenated files keep their byte order marks, each at the start of a line. */
    private static final Pattern BYTE_ORDER_MARK = Pattern.compile("(?md)^\\x{FEFF}");

    private TextDecoder() {}

    public static String text(byte[] body) {
        Charset charset = startsWith(body, 0xFF, 0xFE) || startsWith(body, 0xFE, 0xFF)
                ? StandardCharsets.UTF_16
                : StandardCharsets.UTF_8;
        CharBuffer decoded = CharBuffer.allocate(body.length);
        boolean malformed = charset.newDecoder()
                .decode(ByteBuffer.wrap(body), decoded, true)
                .isError();
        String text = decoded.flip().toString();
        if (malformed) {
            int line = (int) (text + "?").lines().count();
            throw ManifestException.unreadable(line, "the text is not " + charset + "; save the file as UTF-8");
        }
        return BYTE_ORDER_MARK.matcher(text).replaceAll("");
    }

    private static boolean startsWith(byte[] body, int first, int second) {
        return body.length >= 2 && body[0] == (byte) first && body[1] == (byte) second;
    }
}
