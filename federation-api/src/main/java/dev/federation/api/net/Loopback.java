package dev.federation.api.net;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;

/** Tells from a host's text alone whether it is this machine. No name is looked up. */
public final class Loopback {
    private static final Pattern IPV4 = Pattern.compile("127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");
    private static final Pattern IPV6 = Pattern.compile("\\[\\p{XDigit}*:[\\p{XDigit}:.]+]");

    private Loopback() {}

    /** The host is written as in a URL, so an IPv6 address is in brackets. */
    public static boolean is(String host) {
        if (!IPV6.matcher(host).matches()) {
            return host.equalsIgnoreCase("localhost") || IPV4.matcher(host).matches();
        }
        try {
            return InetAddress.getAllByName(host)[0].isLoopbackAddress();
        } catch (UnknownHostException malformed) {
            return false;
        }
    }
}
