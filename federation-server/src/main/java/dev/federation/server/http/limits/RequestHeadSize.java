package dev.federation.server.http.limits;

import java.util.Map;

/** Estimates the memory of a request's parsed line and headers, which may be fifty times their length. */
public final class RequestHeadSize {
    static final int BYTES_PER_HEADER = 200;
    static final int BYTES_PER_CHARACTER = 3;

    /**
     * Just two characters can make a path segment, a parameter or a selector's requirement, each with its own objects.
     */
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
