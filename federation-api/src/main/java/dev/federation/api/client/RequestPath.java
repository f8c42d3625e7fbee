package dev.federation.api.client;

import dev.federation.api.text.Excerpt;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A path below {@code /api/v1} and its query. Every part is URL-encoded, so that no name can change the route. */
record RequestPath(String path, String query) {
    static RequestPath of(String... segments) {
        StringBuilder path = new StringBuilder();
        for (String segment : segments) {
            // Encoding does not protect these: they would address another route.
            if (Set.of("", ".", "..").contains(segment)) {
                throw new IllegalArgumentException(Excerpt.quoted(segment) + " is not a name");
            }
            path.append('/').append(encode(segment));
        }
        return new RequestPath(path.toString(), "");
    }

    /** A null value adds nothing. */
    RequestPath with(String parameter, @Nullable String value) {
        return value == null
                ? this
                : new RequestPath(path, query + (query.isEmpty() ? "?" : "&") + parameter + "=" + encode(value));
    }

    RequestPath flag(String parameter, boolean set) {
        return with(parameter, set ? "true" : null);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
