package dev.federation.server.ops.settings;

import dev.federation.api.net.Loopback;
import dev.federation.api.text.Excerpt;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hosts that checks may call. Names are compared as written, and are not resolved. */
public final class AllowedHosts {
    public static final String SETTING = "federation.checks.allowed-hosts";

    private static final int ANY_PORT = 0;
    private static final int LAST_PORT = 65_535;

    /** A wildcard's suffix must end in a label that starts with a letter, so that it matches no IP address. */
    private static final Pattern ENTRY = Pattern.compile("(?<plain>http://)?(?<host>"
            + "\\*(?:\\.[a-z0-9-]+)*\\.[a-z][a-z0-9-]*"
            + "|[a-z0-9-]+(?:\\.[a-z0-9-]+)*\\.?"
            + "|\\[[0-9a-f:.]+]"
            + ")(?::(?<port>[1-9]\\d{0,4}))?");

    private final List<Entry> entries;

    private AllowedHosts(List<Entry> entries) {
        this.entries = entries;
    }

    public static AllowedHosts parse(List<String> entries) {
        return new AllowedHosts(entries.stream().map(AllowedHosts::entry).toList());
    }

    /** An IPv6 address is given in its brackets. */
    public boolean allows(String host, int port) {
        String name = host.toLowerCase(Locale.ROOT);
        return entries.stream().anyMatch(entry -> entry.covers(name, port));
    }

    /** Whether the host may be called without TLS: it is this machine, or its entry starts with {@code http://}. */
    public boolean allowsPlainHttp(String host, int port) {
        String name = host.toLowerCase(Locale.ROOT);
        return entries.stream().anyMatch(entry -> entry.covers(name, port) && (entry.plain() || Loopback.is(name)));
    }

    private static Entry entry(String text) {
        Matcher parts = ENTRY.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (parts.matches()) {
            int port = parts.group("port") == null ? ANY_PORT : Integer.parseInt(parts.group("port"));
            if (port <= LAST_PORT) {
                return new Entry(parts.group("host"), port, parts.group("plain") != null);
            }
        }
        throw new StartupException(
                SETTING + " takes host, host:port, *.suffix or *.suffix:port, each with or without http://, not "
                        + Excerpt.quoted(text));
    }

    private record Entry(String host, int port, boolean plain) {
        boolean covers(String name, int wanted) {
            return (port == ANY_PORT || port == wanted)
                    && (host.startsWith("*") ? name.endsWith(host.substring(1)) : name.equals(host));
        }
    }
}
