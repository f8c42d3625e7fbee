package dev.federation.agent.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client for one API server. It is rebuilt when its kubeconfig, certificate or key file changes. */
final class ReloadingClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReloadingClient.class);

    private final Supplier<Config> source;
    private final List<Path> files;
    private volatile Current current;
    private boolean closed;

    /** {@code checksum} is that of the watched files when the client was built. */
    private record Current(KubernetesClient client, String baseUrl, List<Path> watched, String checksum) {}

    /** {@code files} are those that {@code source} reads. The certificates and keys that they name are watched too. */
    ReloadingClient(Supplier<Config> source, List<Path> files) {
        this.source = source;
        this.files = files;
        current = open();
    }

    HttpClient http() {
        return current.client().getHttpClient();
    }

    String baseUrl() {
        return current.baseUrl();
    }

    /**
     * A reload ends the calls in flight without an answer. If the files are unusable, as when half written, the old
     * client stays.
     */
    synchronized void reloadIfChanged() {
        Current old = current;
        String checksum = checksumOf(old.watched());
        if (closed || checksum.equals(old.checksum())) {
            return;
        }
        current = new Current(old.client(), old.baseUrl(), old.watched(), checksum);
        Current fresh;
        try {
            fresh = open();
        } catch (RuntimeException e) {
            // The exception is not logged, because its message could quote a private key.
            LOG.warn("The cluster's credentials have changed and cannot be used, so the previous ones stay");
            return;
        }
        if (!fresh.baseUrl().equals(old.baseUrl())) {
            // The new address may be another cluster, where the current orders must not be carried out.
            LOG.warn("The kubeconfig now names {}; restart the agent to go there", fresh.baseUrl());
            fresh.client().close();
            return;
        }
        current = fresh;
        LOG.info("Reloaded the cluster's credentials");
        old.client().close();
    }

    @Override
    public synchronized void close() {
        closed = true;
        current.client().close();
    }

    private Current open() {
        // The checksum is taken before the files are parsed, so that a change in between is seen next time.
        String checksumOfFiles = checksumOf(files);
        Config config = source.get();
        List<Path> named = Stream.of(config.getCaCertFile(), config.getClientCertFile(), config.getClientKeyFile())
                .filter(Objects::nonNull)
                .map(Path::of)
                .toList();
        String checksum = checksumOfFiles + checksumOf(named);
        // No retries, which could repeat a create. No HTTP/2, where one dead connection would hang every call.
        KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(config)
                        .withRequestRetryBackoffLimit(0)
                        .withHttp2Disable(true)
                        .withUserAgent("federation-agent")
                        .build())
                .build();
        return new Current(
                client,
                config.getMasterUrl().replaceAll("/+$", ""),
                Stream.concat(files.stream(), named.stream()).toList(),
                checksum);
    }

    private static String checksumOf(List<Path> files) {
        StringBuilder checksum = new StringBuilder();
        for (Path file : files) {
            try {
                CRC32 sum = new CRC32();
                sum.update(Files.readAllBytes(file));
                checksum.append(sum.getValue()).append(' ');
            } catch (IOException e) {
                checksum.append("unreadable ");
            }
        }
        return checksum.toString();
    }
}
