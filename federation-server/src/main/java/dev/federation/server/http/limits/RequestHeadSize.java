package dev.federation.server.http.limits;

import java.util.Map;

/** What a request's line and headers take once they are parsed, which may be fifty times their length. */
public final class RequestHeadSize {
    static final int BYTES_PER_HEADER = 200;
    static final int BYTES_PER_CHARACTER = 3;

    /** Two characters make a path segment, a parameter or a selector's requirement. */
    private static final int BYTES_PER_URL_CHARACTER = 60;

    private RequestHeadSize() {}

    public static long bytes(int urlLength, Iterable<Map.Entry<String, String>> headers) {
        long bytes = (long) urlLength * BYTES_PER_URL_CHARACTER;
        for (Map.Entry<String, String> header : headers) {
            bytes += BYTES_PER_HEADER
                    + (long) BYTES_PER_CHARACTER
                            * (header.getKey().length() + header.getValue().length());
        }
        return bytes;
    }
}
