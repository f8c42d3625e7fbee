package dev.federation.api.net;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A proxy that is reached over plain HTTP, and opens tunnels with {@code CONNECT}.
 *
 * @param user null if it needs no credentials
 */
public record HttpProxy(String host, int port, @Nullable String user, String password) {
    private static final String FORM = "HTTPS_PROXY must be an HTTP proxy's address, as in"
            + " http://proxy.example.com:3128, with any user and password percent-encoded";

    /** The error does not quote the text, which may hold a password. */
    static HttpProxy parse(String text) {
        URI address;
        try {
            address = new URI(text.contains("://") ? text : "http://" + text);
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException(FORM);
        }
        if (!"http".equals(address.getScheme()) || address.getHost() == null || address.getPort() > 65_535) {
            throw new IllegalArgumentException(FORM);
        }
        int port = address.getPort() < 0 ? 80 : address.getPort();
        if (address.getRawUserInfo() == null) {
            return new HttpProxy(address.getHost(), port, null, "");
        }
        String[] login = address.getRawUserInfo().split(":", 2);
        return new HttpProxy(address.getHost(), port, decode(login[0]), login.length > 1 ? decode(login[1]) : "");
    }

    /** Leaves out the credentials. */
    @Override
    public String toString() {
        return host + ":" + port;
    }

    private static String decode(String part) {
        return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
    }
}
