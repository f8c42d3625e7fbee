package dev.federation.api.net;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code HTTPS_PROXY} and {@code NO_PROXY}, or their lower-case forms. */
public final class Proxies {
    public static final Proxies NONE = new Proxies("", List.of());

    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern IPV6 = Pattern.compile("[0-9a-f]*:[0-9a-f:.]+");

    private final String proxy;
    private final List<String> exceptions;

    private Proxies(String proxy, List<String> exceptions) {
        this.proxy = proxy;
        this.exceptions = exceptions;
    }

    public static Proxies of(Function<String, @Nullable String> environment) {
        return new Proxies(
                variable(environment, "HTTPS_PROXY"),
                List.of(variable(environment, "NO_PROXY")
                        .toLowerCase(Locale.ROOT)
                        .split("[,\\s]+", -1)));
    }

    /** Throws {@link IllegalArgumentException} now if {@code HTTPS_PROXY} is set and unusable. */
    public Proxies checked() {
        if (!proxy.isEmpty()) {
            HttpProxy.parse(proxy);
        }
        return this;
    }

    /** As in curl, a plain {@code http} URL does not use {@code HTTPS_PROXY}. */
    public @Nullable HttpProxy forHttps(URI url) {
        return "https".equalsIgnoreCase(url.getScheme()) ? forAnyScheme(url) : null;
    }

    /**
     * Null for a direct connection.
     *
     * @throws IllegalArgumentException if {@code HTTPS_PROXY} applies and is unusable
     */
    public @Nullable HttpProxy forAnyScheme(URI url) {
        return proxy.isEmpty() || exceptions.stream().anyMatch(entry -> covers(entry, url))
                ? null
                : HttpProxy.parse(proxy);
    }

    private static String variable(Function<String, @Nullable String> environment, String name) {
        String value = environment.apply(name);
        value = value == null ? environment.apply(name.toLowerCase(Locale.ROOT)) : value;
        return value == null ? "" : value.strip();
    }

    /** An entry is {@code *}, an address, a CIDR range, or a domain with all below it. It may name a port. */
    private static boolean covers(String entry, URI url) {
        String host = url.getHost().toLowerCase(Locale.ROOT).replaceAll("[\\[\\]]", "");
        if (entry.contains("/")) {
            return inRange(entry, host);
        }
        int port = url.getPort() >= 0 ? url.getPort() : url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
        String domain = entry.replaceFirst("^\\*?\\.", "")
                .replaceFirst(":" + port + "$", "")
                .replaceAll("[\\[\\]]", "");
        return entry.equals("*") || (!domain.isEmpty() && (host.equals(domain) || host.endsWith("." + domain)));
    }

    private static boolean inRange(String cidr, String host) {
        int slash = cidr.indexOf('/');
        byte[] network = address(cidr.substring(0, slash));
        byte[] address = address(host);
        String prefix = cidr.substring(slash + 1);
        if (network.length == 0 || network.length != address.length || !prefix.matches("\\d{1,3}")) {
            return false;
        }
        int hostBits = Math.max(0, network.length * Byte.SIZE - Integer.parseInt(prefix));
        return new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength() <= hostBits;
    }

    /** Empty for a host name, which is never resolved. */
    private static byte[] address(String text) {
        String literal = IPV6.matcher(text).matches() ? "[" + text + "]" : text;
        try {
            return literal.equals(text) && !IPV4.matcher(text).matches()
                    ? new byte[0]
                    : InetAddress.getAllByName(literal)[0].getAddress();
        } catch (UnknownHostException malformed) {
            return new byte[0];
        }
    }
}
