package dev.federation.server.http.web;

import dev.federation.api.rest.Page;
import dev.federation.server.http.problem.ApiProblem;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which part of a list a caller asked for. The cursor is the sort key of the last row seen, so that rows which come
 * and go between pages shift nothing.
 *
 * @param after rows sort strictly after this; empty at the start
 */
public record Paging(int limit, String after) {
    private static final int DEFAULT_LIMIT = 500;
    private static final int MAX_LIMIT = 5000;

    /** Tells our tokens from other text that happens to be base64. */
    private static final String MARK = "v1:";

    public static Paging of(@Nullable Integer limit, @Nullable String continueToken) {
        if (limit != null && limit < 1) {
            throw ApiProblem.unprocessable("limit must be at least 1, not " + limit);
        }
        return new Paging(
                limit == null ? DEFAULT_LIMIT : Math.min(limit, MAX_LIMIT),
                continueToken == null || continueToken.isEmpty() ? "" : cursor(continueToken));
    }

    /** The cursor of a list that is sorted by a number; zero at the start. */
    public long afterNumber() {
        try {
            return after.isEmpty() ? 0 : Long.parseLong(after);
        } catch (NumberFormatException notOurs) {
            throw badToken();
        }
    }

    /**
     * Takes rows in cursor order. A row beyond the limit is not returned, and only shows that there is another page.
     */
    public <T> Page<T> page(List<T> limitPlusOneRows, Function<T, String> cursorOf) {
        if (limitPlusOneRows.size() <= limit) {
            return new Page<>(limitPlusOneRows, null);
        }
        List<T> items = List.copyOf(limitPlusOneRows.subList(0, limit));
        byte[] next = (MARK + cursorOf.apply(items.get(limit - 1))).getBytes(StandardCharsets.UTF_8);
        return new Page<>(items, Base64.getUrlEncoder().withoutPadding().encodeToString(next));
    }

    private static String cursor(String token) {
        String text;
        try {
            text = new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException notBase64) {
            throw badToken();
        }
        // PostgreSQL refuses NUL in text.
        if (!text.startsWith(MARK) || text.indexOf('\0') >= 0) {
            throw badToken();
        }
        return text.substring(MARK.length());
    }

    private static ApiProblem badToken() {
        return ApiProblem.badRequest("continue must be the value that the previous page gave");
    }
}
