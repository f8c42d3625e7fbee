package dev.federation.api.net;

import java.net.URI;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a token may be sent without TLS. */
public enum PlainHttp {
    LOOPBACK_ONLY,
    ANYWHERE;

    public static final String VARIABLE = "FEDERATION_ALLOW_PLAIN_HTTP";

    /** Reads {@link #VARIABLE}. Any value except {@code true} allows only loopback addresses. */
    public static PlainHttp of(Function<String, @Nullable String> environment) {
        String value = environment.apply(VARIABLE);
        return value != null && value.strip().equalsIgnoreCase("true") ? ANYWHERE : LOOPBACK_ONLY;
    }

    /** Whether a request to this URL, which must have a host, would leave the machine unencrypted. */
    public static boolean crossesNetwork(URI url) {
        return !"https".equalsIgnoreCase(url.getScheme()) && !Loopback.is(url.getHost());
    }

    /** Throws {@link IllegalArgumentException} if the URL is not allowed. The error quotes only its host. */
    public void check(URI url) {
        if (this == LOOPBACK_ONLY && crossesNetwork(url)) {
            throw new IllegalArgumentException("plain http to " + url.getHost()
                    + " would send the token unencrypted; use https, or set " + VARIABLE + "=true");
        }
    }
}
