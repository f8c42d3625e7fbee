package dev.federation.lab.e2e.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.Ports;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HTTPGetAction;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.SecretKeySelector;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeProjection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does for an installed chart's pod what a kubelet would, so that the packaged jar can run in its place. Volumes become
 * folders, and container ports become free ports on loopback.
 */
final class ChartPod {
    private final KubeControlPlane plane;
    private final String namespace;
    private final Path root;
    private final PodSpec spec;
    private final Container container;
    /** By the container's port. */
    private final Map<String, String> ports = new HashMap<>();

    /** @param root stands for the container's file system */
    ChartPod(KubeControlPlane plane, String namespace, String deployment, Path root) {
        this.plane = plane;
        this.namespace = namespace;
        this.root = root.toAbsolutePath();
        spec = plane.client()
                .apps()
                .deployments()
                .inNamespace(namespace)
                .withName(deployment)
                .require()
                .getSpec()
                .getTemplate()
                .getSpec();
        container = spec.getContainers().get(0);
        container.getPorts().forEach(port -> ports.put(port.getContainerPort().toString(), "" + Ports.free()));
        container.getVolumeMounts().forEach(this::mount);
    }

    /** Runs the server's jar as the init container, with its service account's rights. Returns what it printed. */
    String runInitContainer(int exitCode) {
        Container init = spec.getInitContainers().get(0);
        init.getVolumeMounts().forEach(this::mount);
        URI api = URI.create(plane.client().getMasterUrl().toString());
        Map<String, String> environment = environment(init);
        environment.put("KUBERNETES_SERVICE_HOST", api.getHost());
        environment.put("KUBERNETES_SERVICE_PORT", "" + api.getPort());
        List<String> command = new ArrayList<>(Jar.SERVER.command(Fleet.REPOSITORY));
        command.addAll(init.getArgs());
        try {
            return Command.run(exitCode, environment, command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String chart(String name) {
        return Fleet.REPOSITORY.resolve("helm").resolve(name).toString();
    }

    /** Installs the agent's chart where emptying the plane leaves it, and with no pod to take up a test's nodes. */
    static ChartPod ofNewAgent(KubeControlPlane plane, URI server, String token, String... values) {
        Path home = Directories.emptied(Path.of("target/pods", plane.name()).toAbsolutePath());
        new Tools(plane, home)
                .helm(
                        "install",
                        "cluster-agent",
                        chart("cluster-agent"),
                        "--namespace=kube-system",
                        "--set=replicas=0,server.url=%s,token.value=%s".formatted(server, token),
                        "--set=" + String.join(",", values));
        return new ChartPod(plane, "kube-system", "cluster-agent", home);
    }

    /** It has no rights but those of the pod's service account. */
    AgentProcess agent(Path log) {
        String token = serviceAccountToken();
        Path kubeconfig = root.resolve("kubeconfig");
        try {
            String own =
                    Files.readString(plane.kubeconfig()).replaceFirst("user: \\{.*?}", "user: {token: " + token + "}");
            assertThat(own).contains(token);
            Files.writeString(kubeconfig, own);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> settings = environment();
        settings.put("KUBECONFIG", kubeconfig.toString());
        return new AgentProcess(Fleet.REPOSITORY, settings, log);
    }

    Map<String, String> environment() {
        Map<String, String> environment = environment(container);
        environment.replace("MANAGEMENT_SERVER_ADDRESS", "127.0.0.1");
        environment.put("SERVER_ADDRESS", "127.0.0.1");
        environment.putIfAbsent("NO_PROXY", "127.0.0.1");
        return environment;
    }

    private Map<String, String> environment(Container of) {
        Map<String, String> environment = new HashMap<>();
        for (EnvVar variable : of.getEnv()) {
            if (variable.getValueFrom() == null) {
                environment.put(variable.getName(), local(of, requireNonNullElse(variable.getValue(), "")));
                continue;
            }
            SecretKeySelector source = variable.getValueFrom().getSecretKeyRef();
            String value = secret(source.getName()).get(source.getKey());
            if (value != null || !Boolean.TRUE.equals(source.getOptional())) {
                environment.put(variable.getName(), requireNonNull(value, source.getKey()));
            }
        }
        return environment;
    }

    String address(String portName) {
        return container.getPorts().stream()
                .filter(port -> port.getName().equals(portName))
                .map(port -> "127.0.0.1:" + ports.get(port.getContainerPort().toString()))
                .findFirst()
                .orElseThrow();
    }

    boolean passesItsProbes() {
        return Stream.of(container.getStartupProbe(), container.getLivenessProbe(), container.getReadinessProbe())
                .allMatch(probe -> passes(probe.getHttpGet()));
    }

    /** As a kubelet, it checks no certificate. */
    private boolean passes(HTTPGetAction get) {
        String url = get.getScheme().toLowerCase(Locale.ROOT) + "://"
                + address(get.getPort().getStrVal()) + get.getPath();
        try {
            Process curl = new ProcessBuilder(
                            "curl", "--silent", "--fail", "--insecure", "--noproxy", "*", "-m", "20", url)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return curl.onExit().join().exitValue() == 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String serviceAccountToken() {
        return new Tools(plane, root)
                .kubectl("create", "token", spec.getServiceAccountName(), "-n", namespace, "--duration=24h")
                .strip();
    }

    private Map<String, String> projected(List<VolumeProjection> sources) {
        Map<String, String> files = new HashMap<>();
        for (VolumeProjection source : sources) {
            if (source.getServiceAccountToken() != null) {
                files.put(source.getServiceAccountToken().getPath(), serviceAccountToken());
            } else if (source.getConfigMap() != null) {
                assertThat(source.getConfigMap().getName()).isEqualTo("kube-root-ca.crt");
                files.putAll(chosen(
                        Map.of("ca.crt", planesCa()), source.getConfigMap().getItems()));
            } else {
                source.getDownwardAPI().getItems().forEach(item -> {
                    assertThat(item.getFieldRef().getFieldPath()).isEqualTo("metadata.namespace");
                    files.put(item.getPath(), namespace);
                });
            }
        }
        return files;
    }

    private String planesCa() {
        try {
            return Files.readString(plane.kubeconfig().resolveSibling("apiserver.crt"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String local(Container of, String value) {
        boolean mounted =
                of.getVolumeMounts().stream().anyMatch(mount -> (value + "/").startsWith(mount.getMountPath() + "/"));
        return mounted ? root + value : ports.getOrDefault(value, value);
    }

    private void mount(VolumeMount mount) {
        Volume volume = spec.getVolumes().stream()
                .filter(candidate -> candidate.getName().equals(mount.getName()))
                .findFirst()
                .orElseThrow();
        Map<String, String> files = Map.of();
        if (volume.getSecret() != null) {
            files = chosen(
                    secret(volume.getSecret().getSecretName()),
                    volume.getSecret().getItems());
        } else if (volume.getProjected() != null) {
            files = projected(volume.getProjected().getSources());
        } else if (volume.getConfigMap() != null) {
            files = chosen(
                    plane.client()
                            .configMaps()
                            .inNamespace(namespace)
                            .withName(volume.getConfigMap().getName())
                            .require()
                            .getData(),
                    volume.getConfigMap().getItems());
        }
        try {
            Path folder = Files.createDirectories(Path.of(root + mount.getMountPath()));
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(folder.resolve(file.getKey()), file.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, String> chosen(Map<String, String> data, List<KeyToPath> items) {
        return items.isEmpty()
                ? data
                : items.stream().collect(Collectors.toMap(KeyToPath::getPath, item -> data.get(item.getKey())));
    }

    private Map<String, String> secret(String name) {
        return plane.client().secrets().inNamespace(namespace).withName(name).require().getData().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        entry -> new String(Base64.getDecoder().decode(entry.getValue()), StandardCharsets.UTF_8)));
    }
}
