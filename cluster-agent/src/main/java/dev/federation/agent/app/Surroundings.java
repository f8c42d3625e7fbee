package dev.federation.agent.app;

import dev.federation.agent.member.Fabric8Member;
import io.netty.util.NetUtil;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The environment variables that the agent shares with other programs: those for Kubernetes and for a proxy. */
record Surroundings(Map<String, String> variables) {
    private static final Path OWN_NAMESPACE = Path.of("/var/run/secrets/kubernetes.io/serviceaccount/namespace");

    /** It never falls back on {@code ~/.kube/config}, which could join a cluster that nobody meant. */
    Fabric8Member member(String context) {
        if (isInCluster()) {
            if (!context.isEmpty()) {
                throw new WrongSetting("federation.context needs KUBECONFIG");
            }
            return Fabric8Member.inCluster();
        }
        List<Path> files = Pattern.compile(File.pathSeparator)
                .splitAsStream(get("KUBECONFIG"))
                .filter(file -> !file.isEmpty())
                .map(Path::of)
                .toList();
        if (files.isEmpty()) {
            throw new WrongSetting("set KUBECONFIG, or run the agent in a pod");
        }
        try {
            return Fabric8Member.fromKubeconfig(files, context.isEmpty() ? null : context);
        } catch (RuntimeException e) {
            throw new WrongSetting("KUBECONFIG: " + e.getMessage());
        }
    }

    Optional<String> ownNamespace() {
        try {
            return isInCluster() ? Optional.of(Files.readString(OWN_NAMESPACE).strip()) : Optional.empty();
        } catch (IOException e) {
            throw new WrongSetting("this pod has no service account token mounted, and KUBECONFIG is not set");
        }
    }

    @Nullable
    URI proxyFor(URI server) {
        String proxy = get("HTTPS_PROXY");
        if (proxy.isEmpty()
                || Pattern.compile(",").splitAsStream(get("NO_PROXY")).anyMatch(entry -> covers(entry, server))) {
            return null;
        }
        String problem = "HTTPS_PROXY must be an HTTP proxy's address, as in http://proxy.example.com:3128";
        try {
            URI address = new URI(proxy.contains("://") ? proxy : "http://" + proxy);
            if (!"http".equals(address.getScheme()) || address.getHost() == null) {
                throw new WrongSetting(problem);
            }
            return address;
        } catch (URISyntaxException e) {
            throw new WrongSetting(problem);
        }
    }

    /** Leaves out the values. */
    @Override
    public String toString() {
        return "Surroundings";
    }

    private boolean isInCluster() {
        return get("KUBECONFIG").isEmpty() && !get("KUBERNETES_SERVICE_HOST").isEmpty();
    }

    private String get(String name) {
        return variables
                .getOrDefault(name, variables.getOrDefault(name.toLowerCase(Locale.ROOT), ""))
                .strip();
    }

    /** An entry is {@code *}, an address, a CIDR range, or a domain with all below it. It may name a port. */
    private static boolean covers(String entry, URI server) {
        String rule = entry.strip().toLowerCase(Locale.ROOT);
        String host = server.getHost().toLowerCase(Locale.ROOT).replaceAll("[\\[\\]]", "");
        if (rule.contains("/")) {
            return inRange(rule, host);
        }
        int port = server.getPort() >= 0 ? server.getPort() : server.getScheme().equals("https") ? 443 : 80;
        String domain = rule.replaceFirst("^\\*?\\.", "")
                .replaceFirst(":" + port + "$", "")
                .replaceAll("[\\[\\]]", "");
        return rule.equals("*") || host.equals(domain) || host.endsWith("." + domain);
    }

    private static boolean inRange(String cidr, String host) {
        int slash = cidr.indexOf('/');
        byte[] network = NetUtil.createByteArrayFromIpAddressString(cidr.substring(0, slash));
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
        String prefix = cidr.substring(slash + 1);
        if (network == null || address == null || network.length != address.length || !prefix.matches("\\d{1,3}")) {
            return false;
        }
        int hostBits = Math.max(0, network.length * Byte.SIZE - Integer.parseInt(prefix));
        return new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength() <= hostBits;
    }
}
