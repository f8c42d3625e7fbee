package dev.federation.cli.command.cluster;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The lines for a POSIX shell that install an agent. The token goes to kubectl's standard input, so neither the list of
 * processes nor Helm's record of the release has it.
 *
 * @param context null for the kubeconfig's current context
 * @param certificates in PEM, for the agent to trust
 */
record InstallScript(
        String namespace, @Nullable String context, String chart, List<String> certificates, List<String> helmFlags) {
    private static final Pattern PLAIN = Pattern.compile("[\\w./:@-][\\w./:@=-]*");
    private static final String CA = "cluster-agent-server-ca";

    List<String> lines(String token) {
        List<String> lines = new ArrayList<>();
        // A client-side apply would copy the token into the last-applied annotation.
        lines.add("kubectl" + contextFlag("--context=") + " apply --server-side -f - <<'END' &&");
        lines.add("{apiVersion: v1, kind: Namespace, metadata: {name: \"" + namespace + "\"}}");
        lines.addAll(object("Secret", "cluster-agent-token"));
        lines.add("data: {token: \"" + Base64.getEncoder().encodeToString(token.getBytes(StandardCharsets.UTF_8))
                + "\"}");
        List<String> flags = new ArrayList<>(helmFlags);
        if (!certificates.isEmpty()) {
            lines.addAll(object("ConfigMap", CA));
            lines.addAll(List.of("data:", "  ca.crt: |"));
            certificates.stream().flatMap(String::lines).forEach(line -> lines.add("    " + line.strip()));
            flags.add(0, "--set=ca.existingConfigMap=" + CA);
        }
        lines.add("END");
        lines.add(
                "helm" + contextFlag("--kube-context=") + " upgrade --install cluster-agent " + quoted(chart) + " \\");
        // Reuse the release's values, so that joining again does not undo limits that the cluster's owner has set.
        lines.add("  --namespace=" + namespace + " --reset-then-reuse-values \\");
        lines.add("  " + flags.stream().map(InstallScript::quoted).collect(Collectors.joining(" \\\n  ")));
        return lines;
    }

    private List<String> object(String kind, String name) {
        return List.of(
                "---",
                "apiVersion: v1",
                "kind: " + kind,
                "metadata: {name: " + name + ", namespace: \"" + namespace + "\"}");
    }

    private String contextFlag(String flag) {
        return context == null ? "" : " " + quoted(flag + context);
    }

    private static String quoted(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
