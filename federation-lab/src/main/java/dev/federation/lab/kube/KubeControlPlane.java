package dev.federation.lab.kube;

import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real etcd, API server, scheduler and controller manager, with state and credentials of their own. */
public final class KubeControlPlane implements AutoCloseable {
    private final String name;
    private final PlaneFiles files;
    private final ControlPlaneComponents components;
    private final KubernetesClient client;
    private final Kubelet kubelet;

    private KubeControlPlane(String name, PlaneFiles files, ControlPlaneComponents components) {
        this.name = name;
        this.files = files;
        this.components = components;
        components.etcd().start();
        components.apiServer().start();
        // The key is written after the certificate.
        components.apiServer().awaitReady(() -> Files.exists(files.directory().resolve("apiserver.key")));
        client = newClient();
        awaitApiServer();
        components.scheduler().start();
        components.controllers().start();
        components
                .controllers()
                .awaitReady(() -> client.serviceAccounts()
                                .inNamespace("default")
                                .withName("default")
                                .get()
                        != null);
        kubelet = new Kubelet(client);
    }

    /**
     * Returns once the plane takes pods. It has no nodes yet.
     *
     * @param name also that of the one context in its kubeconfig
     * @param logs a directory, which is emptied
     * @param apiServerFlags added to the usual ones
     */
    public static KubeControlPlane start(String name, KubePrograms programs, Path logs, String... apiServerFlags) {
        PlaneFiles files = new PlaneFiles(Directories.temporary("plane"));
        int apiPort = Ports.free();
        files.write(name, apiPort);
        ControlPlaneComponents components =
                ControlPlaneComponents.of(programs, files, apiPort, Directories.emptied(logs), List.of(apiServerFlags));
        try {
            return new KubeControlPlane(name, files, components);
        } catch (RuntimeException e) {
            components.kill();
            Directories.delete(files.directory());
            throw e;
        }
    }

    public String name() {
        return name;
    }

    /** An administrator's. */
    public Path kubeconfig() {
        return files.kubeconfig();
    }

    /** An administrator's, shared: do not close it. */
    public KubernetesClient client() {
        return client;
    }

    /** An administrator's, for the caller to close. */
    public KubernetesClient newClient() {
        Config config = Config.fromKubeconfig(kubeconfig().toFile());
        config.setHttpsProxy(null);
        config.setHttpProxy(null);
        return new KubernetesClientBuilder().withConfig(config).build();
    }

    public Kubelet kubelet() {
        return kubelet;
    }

    public void addNode(Machine machine) {
        client.resource(machine.toNode()).create();
    }

    public List<Pod> pods(String namespace) {
        return client.pods().inNamespace(namespace).list().getItems();
    }

    /** Kills it, which breaks every watch. Its data stays. */
    public void stopApiServer() {
        components.apiServer().kill();
    }

    /** On the same port and with the same certificate as before. Returns once it is ready. */
    public void startApiServer() {
        components.apiServer().start();
        awaitApiServer();
    }

    public void restartApiServer() {
        stopApiServer();
        startApiServer();
        // Left alone they would back off for up to half a minute, and whoever comes next would wait for them.
        for (Program watcher : List.of(components.scheduler(), components.controllers())) {
            if (watcher.isRunning()) {
                watcher.kill();
                watcher.start();
            }
        }
    }

    /** No pod is bound from now on. */
    public void stopScheduler() {
        components.scheduler().kill();
    }

    public void startScheduler() {
        components.scheduler().start();
    }

    /** Stops them and the kubelet for good, so that objects stay as they are written. Not for a shared plane. */
    public void stopControllers() {
        components.controllers().kill();
        kubelet.close();
    }

    /**
     * Restarts the scheduler with other settings, which last until the next call: {@link #reset} keeps them.
     *
     * @param extra top-level fields of a KubeSchedulerConfiguration, in YAML; empty for the defaults
     */
    public void configureScheduler(String extra) {
        stopScheduler();
        files.writeSchedulerConfig(extra);
        startScheduler();
    }

    /**
     * Starts what was stopped, puts the kubelet's switches back, and removes every node, every namespace that
     * Kubernetes did not make, and what is in {@code default}. Other cluster-wide objects stay.
     */
    public void reset() {
        startApiServer();
        startScheduler();
        kubelet.startPods(false);
        kubelet.confirmDeletions(true);
        new ControlPlaneCleaner(client).run();
    }

    @Override
    public void close() {
        kubelet.close();
        client.close();
        components.kill();
        Directories.delete(files.directory());
    }

    private void awaitApiServer() {
        components.apiServer().awaitReady(() -> {
            try {
                return "ok".equals(client.raw("/readyz"));
            } catch (KubernetesClientException notYet) {
                return false;
            }
        });
    }
}
