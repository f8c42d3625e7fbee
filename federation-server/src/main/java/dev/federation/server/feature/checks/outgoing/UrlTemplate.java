package dev.federation.server.feature.checks.outgoing;

import dev.federation.api.json.Field;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.ops.settings.AllowedHosts;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/**
 * A URL that may have placeholders in its path and query.
 *
 * @param query with its question mark, or empty
 */
record UrlTemplate(String scheme, String authority, String path, String query) {
    private static final Pattern PARTS = Pattern.compile("(https?)://([^/?#]*)([^?#]*)([^#]*)");
    private static final String RULE = "must be an http or https URL with a host and no fragment";
    private static final int LAST_PORT = 65_535;

    static UrlTemplate read(Field url, AllowedHosts allowed) {
        return url.parsed(text -> parse(text, allowed));
    }

    UrlTemplate below(String more) {
        return new UrlTemplate(scheme, authority, path.replaceFirst("/+$", "") + more, query);
    }

    URI fill(CheckInput input) {
        return URI.create(filled(placeholder -> {
            String value = placeholder.valueFor(input);
            // Encoding the dots would not help: servers decode a path before they resolve its dots.
            if (value.equals(".") || value.equals("..")) {
                throw new Placeholder.Unfilled(placeholder, "dots alone would lead to another path");
            }
            return UriUtils.encode(value, StandardCharsets.UTF_8);
        }));
    }

    private static UrlTemplate parse(String text, AllowedHosts allowed) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(RULE);
        }
        UrlTemplate template = new UrlTemplate(parts.group(1), parts.group(2), parts.group(3), parts.group(4));
        if (template.authority.contains("@")) {
            throw new IllegalArgumentException("must hold no user or password; put an Authorization in headers");
        }
        if (template.authority.contains(Placeholder.OPEN)) {
            throw new IllegalArgumentException("may have placeholders in its path and query, but not in its host");
        }
        URI sample = template.sample();
        int port = sample.getPort() >= 0 ? sample.getPort() : template.defaultPort();
        if (sample.getHost() == null || port == 0 || port > LAST_PORT) {
            throw new IllegalArgumentException(RULE);
        }
        if (!allowed.allows(sample.getHost(), port)) {
            throw new IllegalArgumentException(
                    sample.getHost() + ":" + port + " is not in the server's setting " + AllowedHosts.SETTING);
        }
        if (template.scheme.equals("http") && !allowed.allowsPlainHttp(sample.getHost(), port)) {
            throw new IllegalArgumentException("is plain http; use https, or list http://" + template.authority
                    + " in the server's setting " + AllowedHosts.SETTING);
        }
        return template;
    }

    private int defaultPort() {
        return scheme.equals("https") ? 443 : 80;
    }

    private URI sample() {
        String text = filled(placeholder -> "x");
        try {
            if (StandardCharsets.US_ASCII.newEncoder().canEncode(text)) {
                return new URI(text);
            }
            throw new IllegalArgumentException("must be ASCII; percent-encode the rest");
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("is not a URL: " + e.getReason(), e);
        }
    }

    private String filled(Function<Placeholder, String> values) {
        String rest = (path.isEmpty() ? "/" : path) + query;
        StringBuilder url = new StringBuilder(scheme + "://" + authority);
        int from = 0;
        for (int at = rest.indexOf(Placeholder.OPEN); at >= 0; at = rest.indexOf(Placeholder.OPEN, from)) {
            Placeholder placeholder = Placeholder.at(rest, at);
            url.append(rest, from, at).append(values.apply(placeholder));
            from = at + placeholder.toString().length();
        }
        return url.append(rest, from, rest.length()).toString();
    }
}
