package dev.federation.lab.demo;

import dev.federation.agent.kube.Fabric8KubeApi;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.AgentLimits;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's own clusters, in which the demo keeps to a new namespace. */
final class RealDemoFleet implements DemoFleet {
    private static final int LONGEST_NAME = 50;

    private final String namespace =
            "federation-demo-" + UUID.randomUUID().toString().substring(0, 8);
    private final Map<String, Fabric8KubeApi> members = new LinkedHashMap<>();
    private final List<Cluster> clusters = new ArrayList<>();

    /** The message says all that there is to say. */
    static final class UnusableContext extends RuntimeException {
        private static final long serialVersionUID = 1;

        UnusableContext(String message) {
            super(message);
        }
    }

    /** Only reads, to make sure that each context reaches a cluster of its own. */
    RealDemoFleet(List<String> contexts, Map<String, String> environment) {
        Map<String, String> contextsByUid = new HashMap<>();
        for (String context : contexts) {
            Fabric8KubeApi member = open(context, kubeconfigs(environment));
            String twin = contextsByUid.put(clusterUid(context, member), context);
            if (twin != null) {
                throw new UnusableContext("the contexts " + twin + " and " + context + " are the same cluster");
            }
            members.put(context, member);
            String name =
                    clusterName(context, clusters.stream().map(Cluster::name).toList());
            clusters.add(new Cluster(name, Map.of("env", clusters.isEmpty() ? "prod" : "ci"), member));
        }
    }

    /** A context's name can be anything, such as an ARN, and it is the end that tells two apart. */
    static String clusterName(String context, List<String> taken) {
        String plain = context.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
        String end = plain.substring(Math.max(0, plain.length() - LONGEST_NAME)).replaceAll("^-|-$", "");
        String stem = end.isEmpty() ? "cluster" : end;
        String name = stem;
        for (int i = 2; taken.contains(name); i++) {
            name = stem + "-" + i;
        }
        return name;
    }

    @Override
    public List<Cluster> clusters() {
        return clusters;
    }

    @Override
    public String namespace() {
        return namespace;
    }

    @Override
    public AgentLimits limits() {
        AgentLimits usual = AgentLimits.DEFAULT;
        return new AgentLimits(
                List.of(namespace), usual.deniedNamespaces(), usual.allowedKinds(), usual.policy(), usual.standIns());
    }

    @Override
    public String introduction() {
        return "Your clusters have joined. The demo keeps to the namespace " + namespace
                + ", and deletes it at the end.";
    }

    /** A real GPU is too dear to take unasked. */
    @Override
    public List<Example> examples() {
        return Stream.of(Example.values())
                .filter(example -> example != Example.GPU_JOB)
                .toList();
    }

    @Override
    public boolean runsWhatItBinds() {
        return false;
    }

    @Override
    public void close() {
        List<String> failures = new ArrayList<>();
        members.forEach((context, member) -> {
            try (member) {
                deleteNamespace(context, member);
            } catch (KubeApiException e) {
                failures.add("delete the namespace " + namespace + " in " + context + " yourself: " + e.getMessage());
            }
        });
        if (!failures.isEmpty()) {
            throw new IllegalStateException(String.join("\n", failures));
        }
    }

    private void deleteNamespace(String context, KubeApi kubeApi) {
        kubeApi.get(ResourceType.NAMESPACE, "", namespace).ifPresent(found -> {
            String uid = found.at("/metadata/uid").asString();
            kubeApi.delete(
                    ResourceType.NAMESPACE,
                    "",
                    namespace,
                    new KubeApi.Deletion(uid, null, KubeApi.Propagation.BACKGROUND));
            System.out.println("Deleted the namespace " + namespace + " in " + context + ".");
        });
    }

    private static Fabric8KubeApi open(String context, List<Path> kubeconfigs) {
        try {
            return Fabric8KubeApi.fromKubeconfig(kubeconfigs, context);
        } catch (IllegalArgumentException e) {
            throw new UnusableContext(String.valueOf(e.getMessage()));
        }
    }

    private static String clusterUid(String context, KubeApi kubeApi) {
        try {
            return kubeApi.clusterUid();
        } catch (KubeApiException e) {
            throw new UnusableContext("cannot use the context " + context + ": " + e.getMessage());
        }
    }

    /** As kubectl finds them: of several files, the missing ones are passed over. */
    private static List<Path> kubeconfigs(Map<String, String> environment) {
        List<Path> named = Pattern.compile(File.pathSeparator)
                .splitAsStream(environment.getOrDefault("KUBECONFIG", ""))
                .filter(file -> !file.isEmpty())
                .map(Path::of)
                .toList();
        if (named.isEmpty()) {
            return List.of(
                    Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".kube", "config"));
        }
        List<Path> present = named.stream().filter(Files::exists).toList();
        return present.isEmpty() ? named : present;
    }
}
