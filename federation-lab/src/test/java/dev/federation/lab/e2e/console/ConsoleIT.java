package dev.federation.lab.e2e.console;

import static dev.federation.lab.e2e.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.IssuedToken;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckView;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.SimulatedMember;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The console's views of Pods, checks and tokens. Each test has a namespace of its own. */
class ConsoleIT extends InBrowser {
    private static final String ROWS = "tbody th";

    private static SimulatedMember gpu;

    @BeforeAll
    static void joinClusters() {
        browser.open(relay.url() + "/#token=" + fleet.server.adminToken());
        browser.awaitText("main", "No cluster is registered");
        fleet.join("ci", Machine.named("ci-1").cpu("8"), Machine.named("ci-2").cpu("8"));
        gpu = fleet.join("gpu", Machine.named("gpu-1").resource("nvidia.com/gpu", "4"));
        fleet.join(
                "html",
                Machine.named("a").resource(HTML, "1"),
                Machine.named("b").taint(HTML, "", "NoSchedule"));
        fleet.admin.registerCluster("new", ClusterChange.labelled(Map.of("env", "new")));
    }

    @Test
    void theFleetShowsWhatIsUsedAndHeldAsItChanges() {
        signIn("viewer", "fleet", "");
        browser.awaitText("[aria-label=new]", "Pending", "No agent has connected yet");
        browser.awaitText("[aria-label=ci]", "2 nodes", "of 16", "Memory 0 of 128 GiB");
        browser.awaitText("[aria-label=gpu]", "simulated", "Ready", "nvidia.com/gpu 0 of 4", "env=gpu");

        fleet.admin.defineCheck("fleet", "gate", Map.of("type", "external"));
        fleet.submit("fleet", "bound", pod("bound", "nvidia.com/gpu: 1", ""));
        fleet.submit("fleet", "held", pod("held", "nvidia.com/gpu: 2", "checks: [gate]"));

        browser.awaitText("[aria-label=gpu]", "nvidia.com/gpu 3 of 4 (2 held)");
        browser.awaitText(".totals", "3 of 4", "nvidia.com/gpu 75%");
        Object percentages = browser.run("""
                return [...document.querySelectorAll('[aria-label=gpu] dl > :last-child .bar span')]
                  .map(part => Math.round(100 * part.offsetWidth / part.parentNode.offsetWidth))""");
        assertThat(percentages).isEqualTo(List.of(25L, 50L));
    }

    @Test
    void theListIsLiveKeepsItsFiltersInTheAddressAndResumesAfterABreak() throws IOException {
        signIn("viewer", "live", "workloads");
        browser.awaitText("main", "No workloads yet");
        fleet.submit("live", "small", pod("small", "cpu: 100m", on("ci")));
        fleet.submit("live", "huge", pod("huge", "cpu: 900", ""));
        fleet.submit("not-live", "other", pod("other", "cpu: 900", ""));
        browser.awaitText("tbody tr", "small ● Running live ci 1/1", "huge ◐ Pending", "Insufficient cpu");

        browser.click("Pending");
        browser.type("name", "ug");
        assertThat(browser.address()).endsWith("#/workloads?name=ug&phase=Pending");
        browser.reload();
        browser.awaitTexts(ROWS, "huge");
        browser.type("labelSelector", "a b c", Keys.ENTER);
        browser.awaitText("[role=alert]", "Cannot watch the workloads: labelSelector:");
        browser.open(relay.url() + "/console/#/workloads?labelSelector=app%3Dsmall&cluster=ci");
        browser.awaitTexts(ROWS, "small");
        browser.click("Workloads");
        browser.awaitTexts(ROWS, "huge", "small");

        provoked = "net::ERR_|status of 422";
        relay.cut();
        browser.awaitText("main", "Reconnecting", "the server cannot be reached");
        fleet.admin.delete("live", "huge");
        fleet.submit("live", "meanwhile", pod("meanwhile", "cpu: 900", ""));
        relay.mend();
        browser.awaitTexts(ROWS, "meanwhile", "small");
        browser.awaitText("#link", "Live");
        assertThat(relay.sentLines()).anyMatch(line -> line.matches("(?i)Last-Event-ID: \\d+"));
    }

    @Test
    void aFloodOfWorkloadsIsPagedAndLeavesTheFocusWhereItWas() {
        fleet.submit("flood", "first", pod("first", "cpu: 900", ""));
        signIn("viewer", "flood", "workloads");
        browser.awaitTexts(ROWS, "first");
        browser.tabTo("first");

        IntStream.range(0, 119).parallel().forEach(i -> fleet.submit("flood", "p" + i, pod("p" + i, "cpu: 900", "")));

        browser.awaitText(".pager", "1–100 of 120 workloads");
        assertThat(browser.focused()).isEqualTo("first");
        browser.click("Older");
        browser.awaitText(".pager", "101–120 of 120");
        assertThat(browser.texts(ROWS)).hasSize(20).endsWith("first");
    }

    @Test
    void anApproverAnswersTheRevisionShownByKeyboardAlone() {
        fleet.admin.defineCheck("gated", "sign-off", Map.of("type", "external"));
        fleet.submit("gated", "web", pod("web", "cpu: 100m", on("ci") + ", checks: [sign-off]"));
        signIn("approver", "gated", "");
        browser.press(Keys.TAB);
        assertThat(browser.focused()).isEqualTo("Skip to content");
        browser.press(Keys.ENTER);
        assertThat(browser.run("return document.activeElement.tagName")).isEqualTo("MAIN");
        browser.tabTo("Workloads");
        browser.press(Keys.ENTER);
        browser.awaitTexts(ROWS, "web");
        browser.tabTo("web");
        browser.press(Keys.ENTER);
        browser.awaitTexts("main button", "Approve revision 1", "Reject");
        browser.tabTo("Approve revision 1");

        fleet.submit("gated", "web", pod("web", "cpu: 200m", on("ci") + ", checks: [sign-off]"));
        browser.awaitTexts("main button", "Approve revision 2", "Reject");
        assertThat(browser.focused()).isEqualTo("Checks");
        browser.tabTo("Comment (optional)");
        browser.press("looks right", Keys.ENTER, Keys.TAB, Keys.SPACE);

        browser.awaitText("#phase", "Running");
        browser.awaitText("#checks", "Passed", "looks right");
        browser.awaitText("#pods", "revision 2", "web ● Running ci-");
        browser.awaitText("#log", "hello from web");
        CheckView check = fleet.admin.workload("gated", "web").checks().get(0);
        assertThat(check.outcome()).isEqualTo(CheckOutcome.PASSED);
        assertThat(check.message()).isEqualTo("looks right");
    }

    @Test
    void eachRoleSeesItsOwnButtonsAndTheyWork() {
        fleet.admin.defineCheck("roles", "gate", Map.of("type", "external"));
        fleet.submit("roles", "held", pod("held", "cpu: 100m", on("ci") + ", checks: [gate]"));
        fleet.submit("roles", "runs", pod("runs", "cpu: 100m", on("ci")));
        signIn("viewer", "roles", "workloads/roles/held");
        browser.awaitText("#checks", "gate", "Pending", "An approver or an admin can answer it");
        assertThat(browser.texts("main button")).isEmpty();
        browser.click("Explain");
        browser.awaitText("main", "needs the role submitter or admin");

        signIn("approver", "roles", "workloads/roles/held");
        browser.click("Reject");
        browser.awaitText("#status", "CheckFailed");

        signIn("submitter", "roles", "workloads/roles/runs");
        browser.awaitText("#phase", "Running");
        browser.click("Delete…");
        assertThat(browser.focused()).isEqualTo("Keep it");
        browser.press(Keys.ESCAPE);
        browser.click("Cancel…");
        browser.click("Cancel the workload");
        browser.awaitText("#status", "Cancelled");
        browser.awaitText("#logs", "hello from runs", "Complete");
        provoked = "status of 404";
        browser.click("Delete…");
        browser.click("Delete the workload");
        browser.awaitText("main", "This workload has been deleted");
    }

    @Test
    void aWaitingWorkloadAndAPastedManifestGetTheSamePicture() {
        String manifest = pod("wide", "cpu: 64, example.com/fpga: 1", "");
        fleet.submit("why", "wide", manifest);
        signIn("viewer", "why", "workloads/why/wide");
        browser.awaitTexts("#why th.filter", "ClusterReady", "NodeResourcesFit", "TaintToleration");
        browser.awaitText(
                "#why tbody tr",
                "ci ✓ No objection ✕ Insufficient cpu 2 of 2 nodes ✕ Insufficient example.com/fpga 2 of 2 nodes",
                "new ✕ Cluster is Pending",
                "– No verdict ✕ Ruled out");
        List<String> picture = browser.texts("#why tr");

        signIn("submitter", "why", "explain");
        browser.type("manifest", manifest);
        browser.type("namespace", Keys.ENTER);
        browser.awaitText("#why h2", "It would wait");
        assertThat(browser.texts("#why tr")).isEqualTo(picture);

        fleet.admin.delete("why", "wide");
        gpu.addNode(Machine.named("gpu-2").cpu("64").resource("example.com/fpga", "1"));
        eventually().until(() -> fleet.admin.cluster("gpu").nodes() == 2);
        browser.type("namespace", Keys.ENTER);
        browser.awaitText("#why", "It would go to gpu", "✓ Chosen");

        provoked = "status of 4(00|22)";
        browser.type("manifest", "spec: [");
        browser.type("namespace", Keys.ENTER);
        browser.awaitText("[role=alert]", "Cannot explain this:", "line");
    }

    @Test
    void usersTextStaysTextAndFitsANarrowDarkWindow() {
        fleet.admin.defineCheck("html", "gate", Map.of("type", "external"));
        String loud = pod("loud", "cpu: 100m", on("html") + ", checks: [gate]");
        fleet.submit("html", "loud", loud.replace("hello from loud", HTML));
        fleet.admin.answerCheck("html", "loud", "gate", 1, CheckOutcome.PASSED, HTML);
        fleet.submit("html", "stuck", pod("stuck", "cpu: 900", on("html")));
        String encoded = URLEncoder.encode(HTML, StandardCharsets.UTF_8).replace("+", "%20");
        browser.resize(360, "dark");

        signIn("viewer", "html", "");
        expectAsText("[aria-label=html] dl");
        go("workloads");
        expectAsText("tbody");
        go("workloads/html/stuck");
        expectAsText("#status", "#why", "#timeline");
        provoked = "status of 4(00|22)";
        go("workloads/html/" + encoded);
        browser.awaitText("[role=alert]", "Cannot show this workload");
        expectAsText("h1");
        go("workloads/html/loud");
        expectAsText("#log", "#checks");
        assertThat(browser.run("return getComputedStyle(document.body).backgroundColor"))
                .isEqualTo("rgb(15, 19, 26)");
    }

    @Test
    void thePolicyLetsNoStringBecomeMarkupAndThePageNeedsNoToken() {
        browser.open(relay.url() + "/console");

        assertThat(browser.address()).isEqualTo(relay.url() + "/console/");
        assertThat(browser.run("return fetch('').then(reply => reply.headers.get('Content-Security-Policy'))"))
                .asString()
                .contains("default-src 'none';", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none';");
        assertThatThrownBy(() -> browser.run("document.body.innerHTML = 'x'")).hasMessageContaining("TrustedHTML");
        assertThat(browser.takeComplaints()).singleElement().asString().contains("TrustedHTML");
    }

    @Test
    void aTokenIsKeptInTheTabOnlyAndItsRevocationEndsTheSession() {
        provoked = "status of 401";
        signIn("viewer", "any", "");
        browser.click("Sign out");
        browser.type("token", "fed_wrong", Keys.ENTER);
        browser.awaitText("[role=alert]", "Not signed in", "unknown");
        browser.type("token", fleet.admin.issueToken(TokenRequest.agent("new")).token(), Keys.ENTER);
        browser.awaitText("[role=alert]", "role is agent");

        IssuedToken viewer = fleet.token("viewer", "revoked");
        browser.type("token", viewer.token(), Keys.ENTER);
        browser.click("Workloads");
        browser.awaitText("#link", "Live");
        assertThat(browser.run("return document.cookie + localStorage.length")).isEqualTo("0");
        assertThat(relay.sentLines())
                .filteredOn(line -> line.contains(viewer.token()))
                .containsOnly("Authorization: Bearer " + viewer.token());

        fleet.admin.revokeToken(viewer.id());

        browser.awaitText("[role=alert]", "Not signed in", "revoked");
        assertThat(browser.focused()).isEqualTo("Token");
        assertThat(browser.run("return sessionStorage.length")).isEqualTo(0L);
    }

    private static String on(String cluster) {
        return "clusterSelector: {matchLabels: {env: %s}}".formatted(cluster);
    }

    private static String pod(String name, String resources, String placement) {
        return """
                {apiVersion: federation.dev/v1, kind: Placement, spec: {%3$s}}
                ---
                apiVersion: v1
                kind: Pod
                metadata: {name: %1$s, labels: {app: %1$s}}
                spec:
                  restartPolicy: Never
                  containers:
                  - {name: main, image: busybox, command: [echo, "hello from %1$s"],
                     resources: {requests: {%2$s}, limits: {%2$s}}}
                """.formatted(name, resources, placement);
    }
}
