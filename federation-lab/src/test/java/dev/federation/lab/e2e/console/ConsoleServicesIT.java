package dev.federation.lab.e2e.console;

import static dev.federation.lab.e2e.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.Machine;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The console's views of services that are spread, and of quotas. */
class ConsoleServicesIT extends InBrowser {
    private static final String DIVIDED = "replicas: Divided, rollout: {progressDeadline: %s}";

    @BeforeAll
    static void joinClusters() throws IOException, InterruptedException {
        Stream.of("east", "north", "west")
                .forEach(name -> fleet.join(name, Machine.named(name + "-1").cpu("8")));
        fleet.put("/clusters/east", "{\"weight\": 2}");
        fleet.put("/clusters/west", """
                {"scalableNodes": [{"name": "big", "labels": {"pool": "big"}, "count": 2, "readyWithin": "4m",
                  "taints": [{"key": "gpu", "effect": "NoSchedule"}],
                  "allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110", "nvidia.com/gpu": "8"}}]}""");
    }

    @Test
    void aDividedServiceHaltsIsRolledBackAndLeavesADrainedCluster() throws IOException {
        fleet.submit("shop", "web", deployment("web", 8, "100m", "web:1", "serve", DIVIDED.formatted("10m")));
        signIn("viewer", "shop", "workloads?cluster=west");
        browser.awaitText("tbody tr", "web ● Running shop", "east", "north", "west", "8/8");

        String image = "web:2" + HTML.replace(' ', '/');
        fleet.submit("shop", "web", deployment("web", 8, "100m", image, "never ready", DIVIDED.formatted("1s")));
        browser.awaitText("tbody tr", "ProgressDeadlineExceeded: ");
        browser.click("web");
        browser.awaitText("#status.bad", "The rollout has halted before");
        browser.awaitText("#pods", "4 of 4 ready", "2 of 2 ready");
        assertThat(browser.texts(".placement"))
                .hasSize(3)
                .filteredOn(text -> text.contains("revision 2"))
                .hasSize(1);
        browser.awaitText("#revisions", image, "web:1");
        assertThat(browser.texts("main button, #injected")).isEmpty();

        signIn("submitter", "shop", "workloads/shop/web");
        browser.awaitTexts("#revisions button", "Roll back to 1…");
        browser.screenshot("halted");
        browser.click("Roll back to 1");
        browser.click("Roll the workload back");
        browser.awaitText("#revisions tbody tr:first-child", "web:1", "east", "north", "west", "as revision 1");
        browser.awaitText(".facts", "Revision 3", "Ready 8 of 8");
        browser.click("Roll back to 1");
        browser.click("Roll the workload back");
        browser.awaitText("#reply", "Warning:", "nothing changes");
        go("");
        browser.awaitText("[aria-label=west]", "Pool big scales up to 2 nodes, each within 4m: CPU 64, Memory 256 GiB");
        assertThat(browser.texts("main button")).isEmpty();

        drainEast();
    }

    @Test
    void aWaitingWorkloadShowsItsNamespacesQuotaOrItsShares() throws IOException, InterruptedException {
        fleet.put("/namespaces/ml", "{\"quota\": {\"cpu\": \"2\", \"nvidia.com/gpu\": \"0\"}, \"weight\": 3}");
        fleet.put("/namespaces/other", "{\"weight\": 2}");
        fleet.submit("ml", "first", deployment("first", 3, "500m", "ml", "serve", ""));
        fleet.submit("ml", "second", deployment("second", 1, "1", "ml", "serve", ""));
        signIn("viewer", "ml", "namespaces");
        browser.awaitText(
                "[aria-label=ml]",
                "Weight 3",
                "1 workload waiting",
                "CPU 1.5 of 2",
                "Pods 3, no quota",
                "nvidia.com/gpu 0 of 0");
        assertThat(browser.texts("main h2")).containsExactly("ml");
        assertThat(browser.run("return [...document.querySelectorAll('.bar span')].map(part => part.style.width)"))
                .isEqualTo(List.of("75%"));
        browser.screenshot("namespaces");

        fleet.put("/namespaces/ml", "{\"quota\": {\"cpu\": \"1\"}}");
        go("workloads/ml/second");
        browser.awaitText("#status", "OverQuota");
        browser.awaitText("#why", "CPU 1.5 of 1, over its quota");
        browser.screenshot("overQuota");

        fleet.submit("other", "wide", deployment("wide", 4, "5", "wide", "serve", "replicas: Divided"));
        signIn("viewer", "other", "workloads/other/wide");
        browser.awaitTexts("#why td:last-child p.short", "Share: 1 replica", "Share: 1 replica", "Share: 1 replica");
        browser.awaitText("#why tbody tr:first-child", "Insufficient cpu", "No more");
        fleet.admin.delete("ml", "first");
        fleet.admin.delete("ml", "second");
        eventually().until(() -> fleet.admin.workloads("ml").isEmpty());
    }

    private static void drainEast() throws IOException {
        String inEast = "clusterSelector: {matchLabels: {env: east}}";
        fleet.submit("shop", "homebound", deployment("homebound", 1, "100m", "home", "serve", inEast));
        fleet.submit("shop", "db", deployment("db", 1, "100m", "db", "serve", inEast + ", failover: false"));
        browser.open(relay.url() + "/console/#token=" + fleet.server.adminToken());
        browser.awaitText("[aria-label=east]", "3 workloads", "weight 2");
        browser.tabTo("Drain east");
        browser.press(Keys.ENTER);
        browser.click("Drain the cluster");
        browser.awaitText("#drain", "2 moving, 1 staying", "shop/web Moves", "shop/homebound Moves", "shop/db Stays");
        assertThat(browser.focused()).isEqualTo("Draining east");
        browser.awaitText("[aria-label=east]", "Cordoned", "2 workloads");
        browser.screenshot("draining");
        browser.click("See what is left");
        browser.awaitTexts("#drain tbody th", "shop/homebound", "shop/db");

        browser.click("shop/homebound");
        browser.awaitText("#pods", "east · revision 1", "Leaving since its cluster is drained");
        browser.screenshot("leaving");
        go("workloads");
        browser.awaitText("tbody", "east (leaving)");
        browser.screenshot("list");
        go("");
        browser.click("Uncordon");
        browser.awaitTexts("[aria-label=east] button", "Drain…");
        assertThat(fleet.admin.cluster("east").cordoned()).isFalse();
    }

    private static String deployment(
            String name, int replicas, String cpu, String image, String command, String placement) {
        return """
                {apiVersion: federation.dev/v1, kind: Placement, spec: {%6$s}}
                ---
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: %1$s}
                spec:
                  replicas: %2$d
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      containers: [{name: main, image: "%4$s", command: [%5$s], resources: {requests: {cpu: %3$s}}}]
                """.formatted(name, replicas, cpu, image, command, placement);
    }
}
