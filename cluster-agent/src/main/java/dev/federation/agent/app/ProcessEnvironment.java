package dev.federation.agent.app;

import dev.federation.agent.kube.Fabric8KubeApi;
import dev.federation.api.net.HttpProxy;
import dev.federation.api.net.Proxies;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The environment variables that the agent shares with other programs: those for Kubernetes and for a proxy. */
record ProcessEnvironment(Map<String, String> variables) {
    private static final Path OWN_NAMESPACE = Path.of("/var/run/secrets/kubernetes.io/serviceaccount/namespace");

    /** Never falls back on {@code ~/.kube/config}, which could join a cluster that nobody meant to join. */
    Fabric8KubeApi kubeApi(String context) {
        if (isInCluster()) {
            if (!context.isEmpty()) {
                throw new AgentSettingException("federation.context needs KUBECONFIG");
            }
            return Fabric8KubeApi.inCluster();
        }
        List<Path> files = Pattern.compile(File.pathSeparator)
                .splitAsStream(get("KUBECONFIG"))
                .filter(file -> !file.isEmpty())
                .map(Path::of)
                .toList();
        if (files.isEmpty()) {
            throw new AgentSettingException("set KUBECONFIG, or run the agent in a pod");
        }
        try {
            return Fabric8KubeApi.fromKubeconfig(files, context.isEmpty() ? null : context);
        } catch (RuntimeException e) {
            throw new AgentSettingException("KUBECONFIG: " + e.getMessage());
        }
    }

    Optional<String> ownNamespace() {
        try {
            return isInCluster() ? Optional.of(Files.readString(OWN_NAMESPACE).strip()) : Optional.empty();
        } catch (IOException e) {
            throw new AgentSettingException("this pod has no service account token mounted, and KUBECONFIG is not set");
        }
    }

    @Nullable
    HttpProxy proxyFor(URI server) {
        try {
            return Proxies.of(variables::get).forAnyScheme(server);
        } catch (IllegalArgumentException unusable) {
            throw new AgentSettingException(String.valueOf(unusable.getMessage()));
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
}
