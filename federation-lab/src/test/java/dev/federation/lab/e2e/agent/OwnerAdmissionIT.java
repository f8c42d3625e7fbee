package dev.federation.lab.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.ResourceType;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import org.junit.jupiter.api.Test;

/** The agent enforces its owner's limits, whatever the server orders. */
class OwnerAdmissionIT extends AgentScenario {
    private static final String ENFORCE = "pod-security.kubernetes.io/enforce";
    private static final String NODES_ROOT = "volumes: [{name: root, hostPath: {path: /}}],";

    @Test
    void whatTheOwnerHasNotAllowedIsRefusedBeforeAnythingIsWritten() {
        Delegation root = run(script("a"), web(NODES_ROOT));
        Delegation critical = run(script("a"), web("priorityClassName: system-node-critical,"));
        Delegation outside = run("""
                {apiVersion: v1, kind: Service, metadata: {name: s},
                 spec: {ports: [{port: 80}], externalIPs: [192.0.2.7]}}""");
        Delegation labelled = run(namespaceWith("istio-injection: enabled"), script("a"));

        assertRefusedHere(root, "Deployment web", "hostPath volumes", "federation.pod-security");
        assertRefusedHere(critical, "federation.allow.system-priority-classes");
        assertRefusedHere(outside, "federation.allow.external-ips");
        assertRefusedHere(labelled, "istio-injection", "federation.allow.namespace-labels");
        assertThat(calls).noneMatch(call -> call.startsWith("create") || call.startsWith("patch"));
    }

    @Test
    void aBundlesNamespaceChangesNoNamespaceThatExists() {
        createByHand(script("the owner's").replace("name: script", "name: other"));

        Delegation root = run(namespaceWith(ENFORCE + ": privileged"), web(NODES_ROOT));
        applied(run(namespaceWith("istio-injection: enabled"), script("a")));

        assertRefusedHere(root, "hostPath volumes");
        assertThat(live("v1", "namespaces", namespace).at("/metadata/labels").propertyNames())
                .containsExactly("kubernetes.io/metadata.name");
    }

    @Test
    void anUpdateIsJudgedBeforeAnyOfItIsWritten() {
        Delegation first = held(script("a"), web(""));

        assertRefusedHere(update(first, script("b"), web("hostPID: true,")), "host namespaces");

        assertThat(live("v1", "configmaps", "script").at("/data/run").asString())
                .isEqualTo("a");
        assertThat(live("apps/v1", "deployments", "web")
                        .at("/metadata/generation")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void aLevelThatAnAgentOnceWroteIsNotTheOwnersUntilTheOwnerSetsIt() {
        String labels = "%s: privileged, federation.dev/federation: %s".formatted(ENFORCE, server.federationId);
        member.create(
                ResourceType.NAMESPACE,
                "",
                Manifests.item(namespaceWith(labels)).document());

        Delegation root = run(web(NODES_ROOT));
        assertRefusedHere(root, "hostPath volumes");

        kubectl("label", "namespace", namespace, ENFORCE + "-");
        kubectl("label", "namespace", namespace, ENFORCE + "=privileged");
        applied(root);
    }

    @Test
    void whatRunsAlreadyStaysUnderAStricterLevelButIsNeitherChangedNorMadeAgain() {
        kubectl("create", "namespace", namespace);
        kubectl("label", "namespace", namespace, ENFORCE + "=privileged");
        Delegation running = held(script("a"), web(NODES_ROOT));
        String uid = live("apps/v1", "deployments", "web").at("/metadata/uid").asString();

        stopAgent();
        kubectl("label", "namespace", namespace, ENFORCE + "-");
        server.reports.clear();
        startAgent();
        applied(running);

        Delegation changed = update(running, script("b"), web(NODES_ROOT));
        assertRefusedHere(changed, "hostPath volumes");
        assertThat(live("apps/v1", "deployments", "web").at("/metadata/uid").asString())
                .isEqualTo(uid);
        assertThat(live("v1", "configmaps", "script").at("/data/run").asString())
                .isEqualTo("a");

        Delegation back = applied(update(changed, script("a"), web(NODES_ROOT)));
        kubectl("delete", "deployment", "web");
        assertRefusedHere(back, "hostPath volumes");
        assertThat(live("apps/v1", "deployments", "web").isMissingNode()).isTrue();
    }

    private void assertRefusedHere(Delegation delegation, String... words) {
        Report.Refusal refusal = refusal(delegation);
        assertThat(refusal.message()).contains(words);
        assertThat(refusal.reason()).isEqualTo("NotAllowed");
        assertThat(refusal.everywhere()).isFalse();
    }

    private String namespaceWith(String labels) {
        return "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}".formatted(namespace, labels);
    }

    private static String script(String text) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: script}, data: {run: \"%s\"}}".formatted(text);
    }

    private static String web(String podFields) {
        return """
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
                 spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
                  spec: {%s containers: [{name: main, image: busybox}]}}}}""".formatted(podFields);
    }
}
