package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.Phase;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.Program;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** Both charts under real Helm, in a namespace that enforces the restricted level. Their jars run as the pods would. */
class HelmIT extends EndToEnd {
    private static final String SERVER = "federation-server";
    private static final String AGENT = "cluster-agent";
    private static final String HOME = "federation-system";
    private static final String IN_HOME = "--namespace=" + HOME;
    /** Only the kinds, since the Prometheus Operator's own definitions are not at hand. */
    private static final String MONITORING = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: %2$ss.monitoring.coreos.com}
            spec:
              group: monitoring.coreos.com
              scope: Namespaced
              names: {kind: %1$s, plural: %2$ss}
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    private final List<AutoCloseable> programs = new ArrayList<>();

    @TempDir
    Path folder;

    private Tools tools;

    @BeforeEach
    void findTheTools() {
        tools = new Tools(west, folder);
    }

    @AfterEach
    void stopThePrograms() throws Exception {
        for (AutoCloseable program : programs) {
            program.close();
        }
    }

    @Test
    void bothChartsAreInstalledUsedUpgradedAndUninstalled() throws Exception {
        tools.helm("lint", "--strict", ChartPod.chart(SERVER), ChartPod.chart(AGENT));
        prepareTheCluster();
        Path logs = Directories.emptied(Path.of("target/logs/helm"));

        tools.helm("install", SERVER, ChartPod.chart(SERVER), IN_HOME);
        awaitPodOf(SERVER);
        new ChartPod(west, HOME, SERVER, folder.resolve("server")).runInitContainer(0);
        Map<String, String> keys = keys();
        upgradeTheServerWithEveryOption();

        ChartPod serverPod = new ChartPod(west, HOME, SERVER, folder.resolve("server"));
        serverPod.runInitContainer(0);
        assertThat(keys()).isEqualTo(keys);
        Program server = Jar.SERVER.program(
                Fleet.REPOSITORY, Jar.QUICK_START, serverPod.environment(), logs.resolve("server.log"));
        programs.add(server::stop);
        server.start();
        server.awaitReady(serverPod::passesItsProbes);
        assertThat(folder.resolve("server/var/lib/federation/postgres")).isDirectory();
        assertThat(folder.resolve("server/var/lib/federation/encryption-key")).doesNotExist();
        assertThat(logs.resolve("server.log")).content().contains("\"ecs\":", "\"name\":\"from-the-values\"");
        URI url = URI.create("https://" + serverPod.address("api"));
        String admin = serverPod.environment().get("FEDERATION_ADMIN_TOKEN");
        FederationClient client = new FederationClient(url, admin, certificate());

        join(url, admin);
        ChartPod agentPod = new ChartPod(west, HOME, AGENT, folder.resolve("agent"));
        AgentProcess agent = agentPod.agent(logs.resolve("agent.log"));
        programs.add(0, agent);
        agent.start();
        agent.awaitJoined(agentPod::passesItsProbes);
        assertThat(tools.helm("get", "all", AGENT, IN_HOME))
                .doesNotContain(Files.readString(folder.resolve("agent/etc/federation/token/token")));
        assertThat(client.cluster("member").labels()).containsEntry("env", "ci");
        workWithNarrowedRights(client);

        upgradeAndUninstallTheAgent();
        uninstallTheServerAndKeepItsData(keys);
    }

    @Test
    void aPriorityClassThatIsNotTheChartsOwnIsUsedIfItNeverPreempts() throws IOException {
        String own = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: 7%s}";
        west.client()
                .resource(own.formatted("polite", ", preemptionPolicy: Never"))
                .create();
        west.client().resource(own.formatted("pushy", "")).create();
        String chart = ChartPod.chart(AGENT);
        String named = "--set=standIns.priorityClass.name=";

        assertThat(tools.run(1, "helm", "install", "second", chart, named + "pushy"))
                .contains("lacks preemptionPolicy: Never");
        tools.helm("install", "second", chart, named + "polite", "--set=replicas=0");
        tools.helm("uninstall", "second");

        tools.kubectl("delete", "priorityclass", "polite", "pushy");
    }

    @Test
    void severalServersRollOneAtATimeAndHaveADisruptionBudget() {
        fleet.addNodes(west, 1, "16");
        String in = "--namespace=" + namespace;
        createByHand(west);
        tools.helm(
                "install",
                SERVER,
                ChartPod.chart(SERVER),
                in,
                "--set=replicas=2,database.url=jdbc:postgresql://db/federation");

        awaitBound(west, 2);
        assertThat(tools.kubectl(
                        "get", "deployment", SERVER, in, "-o=jsonpath={.spec.strategy.rollingUpdate.maxUnavailable}"))
                .isEqualTo("0");
        eventually()
                .until(() -> tools.kubectl("get", "pdb", SERVER, in, "-o=jsonpath={.status.expectedPods}")
                        .equals("2"));
        tools.helm("uninstall", SERVER, in);
    }

    private void prepareTheCluster() {
        for (String name : List.of(HOME, "ci", "shop", "other")) {
            west.client()
                    .resource("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}"
                            .formatted(name, name.equals(HOME) ? "pod-security.kubernetes.io/enforce: restricted" : ""))
                    .create();
        }
        for (String kind : List.of("ServiceMonitor", "PodMonitor", "PrometheusRule")) {
            west.client()
                    .resource(MONITORING.formatted(kind, kind.toLowerCase(Locale.ROOT)))
                    .serverSideApply();
        }
        west.addNode(Machine.named("roomy").cpu("16"));
    }

    /** The plane's API server has made one for 127.0.0.1, and it serves here too. */
    private Path certificate() {
        return west.kubeconfig().resolveSibling("apiserver.crt");
    }

    private void upgradeTheServerWithEveryOption() throws IOException {
        Path key = certificate().resolveSibling("apiserver.key");
        tools.kubectl("create", "secret", "tls", "api", IN_HOME, "--cert=" + certificate(), "--key=" + key);
        String values = tools.file("values.yaml", """
                tls: {existingSecret: api}
                logFormat: ecs
                javaOptions: -XX:MaxRAMPercentage=10
                settings: {spring: {application.name: from-the-values}}
                ingress: {enabled: true, host: hub.example.com, tlsSecret: hub}
                serviceMonitor: {enabled: true, labels: {release: prometheus}}
                prometheusRule: {enabled: true}
                dashboards: {enabled: true}
                tolerations: [{key: spot, operator: Exists}]
                """);
        tools.helm("upgrade", SERVER, ChartPod.chart(SERVER), IN_HOME, "--values=" + values);

        assertThat(get("ingress", SERVER).at("/spec/rules/0/http/paths/0/backend/service/port/number"))
                .isEqualTo(get("service", SERVER).at("/spec/ports/0/port"));
        assertThat(get("service", SERVER).findValuesAsString("targetPort")).containsExactly("api");
        JsonNode monitor = get("servicemonitor", SERVER).path("spec");
        JsonNode metrics = get("service", SERVER + "-metrics");
        assertThat(metrics.at("/metadata/labels").properties())
                .containsAll(monitor.at("/selector/matchLabels").properties());
        assertThat(monitor.at("/endpoints/0/port")).isEqualTo(metrics.at("/spec/ports/0/name"));
        Path chart = Path.of(ChartPod.chart(SERVER));
        Object rules = new Yaml().load(Files.readString(chart.resolve("alerts/rules.yaml")));
        assertThat(get("prometheusrule", SERVER).path("spec")).isEqualTo(Json.MAPPER.valueToTree(rules));
        assertThat(chart.resolve("dashboards/fleet.json"))
                .hasContent(get("configmap", SERVER + "-dashboard-fleet")
                        .at("/data/federation-fleet.json")
                        .asString());
    }

    private void join(URI url, String admin) throws IOException {
        String fedctl = "'" + String.join("' '", Jar.CLI.command(Fleet.REPOSITORY)) + "'";
        Command.run(
                0,
                Map.of(
                        "PATH", tools.programs().directory() + ":" + System.getenv("PATH"),
                        "HOME", folder.toString(),
                        "KUBECONFIG", west.kubeconfig().toString(),
                        "FEDERATION_HOME", Fleet.REPOSITORY.toString(),
                        "FEDERATION_URL", url.toString(),
                        "FEDERATION_TOKEN", admin,
                        "FEDERATION_CA_FILE", certificate().toString(),
                        "NO_PROXY", "127.0.0.1"),
                List.of(
                        "bash",
                        "-eo",
                        "pipefail",
                        "-c",
                        fedctl + " cluster join member --labels env=ci --namespaces ci,shop --context west"
                                + " --set standIns.priorityClass.name=member-stand-in | sh"));
        awaitPodOf(AGENT);
    }

    private void workWithNarrowedRights(FederationClient client) {
        String raced = Manifests.job("raced", "1") + Manifests.placement("candidates: 1");
        submit(client, "ci", "raced", raced);
        submit(client, "shop", "web", Manifests.deployment("web", 1, "web:1") + Manifests.configMap("web", "fast"));
        submit(client, "other", "barred", Manifests.job("barred", "1"));
        west.kubelet().startPods(true);
        client.await("ci", "raced", Milestone.RUNNING, Duration.ofMinutes(1));
        client.await("shop", "web", Milestone.RUNNING, Duration.ofMinutes(1));
        assertThat(client.workload("ci", "raced").phase()).isEqualTo(Phase.RUNNING);
        assertThat(client.workload("shop", "web").phase()).isEqualTo(Phase.RUNNING);
        assertThat(client.workload("other", "barred").message()).contains("namespace other");
        assertThat(AgentLimits.DEFAULT.allowedKinds()).allMatch(kind -> may("create", resourceOf(kind), "ci"));
        assertThat(may("patch", "pods/status", "ci")).isTrue();
        assertThat(get("configmap", AGENT + "-state").path("data")).hasSize(1);
        assertThat(may("patch", "configmaps", HOME)).isFalse();
        assertThat(may("create", "pods", "other")).isFalse();
        assertThat(may("get", "secrets", "other")).isFalse();
        assertThat(may("list", "secrets", "ci")).isFalse();
        assertThat(may("watch", "secrets", "ci")).isFalse();
        assertThat(may("watch", "configmaps", "ci")).isTrue();
        assertThat(may("watch", "configmaps", "other")).isFalse();
        assertThat(may("create", "namespaces", "")).isFalse();

        // As when the namespace is deleted: the right to delete goes, and so does the work.
        west.client().rbac().roleBindings().inNamespace("shop").delete();
        west.client().apps().deployments().inNamespace("shop").delete();
        client.delete("shop", "web");
        eventually().untilAsserted(() -> assertThat(client.workloads("shop")).isEmpty());
    }

    private void upgradeAndUninstallTheAgent() {
        tools.helm(
                "upgrade",
                AGENT,
                ChartPod.chart(AGENT),
                IN_HOME,
                "--reuse-values",
                "--set=namespaces={ci,other},podMonitor.enabled=true,proxy.url=http://proxy.example.com:3128");
        assertThat(may("create", "pods", "other")).isTrue();
        assertThat(get("podmonitor", AGENT).at("/spec/selector"))
                .isEqualTo(get("deploy", AGENT).at("/spec/selector"));
        assertThat(get("priorityclass", "member-stand-in")
                        .path("preemptionPolicy")
                        .asString())
                .isEqualTo("Never");

        tools.helm("uninstall", AGENT, IN_HOME);

        assertThat(tools.kubectl("get", "clusterroles,clusterrolebindings,rolebindings,priorityclasses", "-A"))
                .doesNotContain(HOME + ":", "member-stand-in");
        assertThat(tools.kubectl("get", "roles,rolebindings", IN_HOME)).doesNotContain(AGENT);
        assertThat(west.pods("ci")).singleElement().satisfies(pod -> {
            assertThat(pod.getStatus().getPhase()).isEqualTo("Running");
            assertThat(pod.getMetadata().getDeletionTimestamp()).isNull();
        });
    }

    private void uninstallTheServerAndKeepItsData(Map<String, String> keys) {
        tools.helm("uninstall", SERVER, IN_HOME);
        assertThat(tools.kubectl("get", "deployments,services,ingresses,pvc", IN_HOME, "-o=name")
                        .lines())
                .containsExactly("persistentvolumeclaim/federation-server-data");

        tools.helm("install", SERVER, ChartPod.chart(SERVER), IN_HOME);
        ChartPod pod = new ChartPod(west, HOME, SERVER, folder.resolve("server"));
        pod.runInitContainer(0);
        assertThat(keys()).isEqualTo(keys);

        west.client().secrets().inNamespace(HOME).withName(SERVER + "-keys").delete();
        assertThat(pod.runInitContainer(1)).contains("holds a database whose key was in the Secret");
        assertThat(tools.kubectl("get", "secrets", IN_HOME)).doesNotContain(SERVER + "-keys");
    }

    /** Pod Security would have refused it. */
    private void awaitPodOf(String deployment) {
        eventually()
                .untilAsserted(() -> assertThat(west.pods(HOME))
                        .anyMatch(pod -> pod.getMetadata().getName().startsWith(deployment)));
    }

    private Map<String, String> keys() {
        Secret keys = west.client()
                .secrets()
                .inNamespace(HOME)
                .withName(SERVER + "-keys")
                .require();
        return keys.getData();
    }

    private JsonNode get(String type, String name) {
        return Json.MAPPER.readTree(tools.kubectl("get", type, name, IN_HOME, "-o=json"));
    }

    /** From {@code Job.batch} to {@code jobs.batch}, as the API server has it. */
    private String resourceOf(String groupKind) {
        String[] parts = groupKind.split("\\.", 2);
        String version = parts.length == 1
                ? "v1"
                : west.client().getApiGroup(parts[1]).getPreferredVersion().getGroupVersion();
        return west.client().getApiResources(version).getResources().stream()
                .filter(type ->
                        type.getKind().equals(parts[0]) && !type.getName().contains("/"))
                .map(type -> groupKind.replace(parts[0], type.getName()))
                .findFirst()
                .orElseThrow();
    }

    private boolean may(String verb, String resource, String namespace) {
        String[] parts = resource.split("\\.", 2);
        return west.client()
                .authorization()
                .v1()
                .subjectAccessReview()
                .create(new SubjectAccessReviewBuilder()
                        .withNewSpec()
                        .withUser("system:serviceaccount:" + HOME + ":" + AGENT)
                        .withNewResourceAttributes()
                        .withVerb(verb)
                        .withResource(parts[0])
                        .withGroup(parts.length == 1 ? "" : parts[1])
                        .withNamespace(namespace)
                        .endResourceAttributes()
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed();
    }

    private static void submit(FederationClient client, String namespace, String name, String manifest) {
        client.submit(namespace, name, manifest.getBytes(StandardCharsets.UTF_8), PlacementOverrides.NONE);
    }
}
