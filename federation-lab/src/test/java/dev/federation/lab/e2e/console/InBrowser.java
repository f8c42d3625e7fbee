package dev.federation.lab.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.client.IssuedToken;
import dev.federation.lab.process.Directories;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** Gives each class a browser and a fleet of its own. Each test leaves a screenshot beside the logs. */
abstract class InBrowser {
    static final String HTML = "<img src=x onerror=alert(1)><script>alert(2)</script><b id=injected>bold</b>";

    @AutoClose
    static Browser browser;

    @AutoClose
    static SimulatedFleet fleet;

    @AutoClose
    static Relay relay;

    /** Chromium logs each refused or broken request as an error. These are the ones that the test provokes. */
    String provoked = "";

    @BeforeAll
    static void start(TestInfo suite) throws IOException {
        Path logs = Directories.emptied(Path.of(
                "target/logs/console", suite.getTestClass().orElseThrow().getSimpleName()));
        browser = new Browser(logs);
        fleet = new SimulatedFleet(logs);
        fleet.server.start();
        relay = new Relay(fleet.server.url().getPort());
    }

    @BeforeEach
    void widen() {
        browser.resize(1280, "light");
    }

    @AfterEach
    void nothingWasRefusedOrThrown(TestInfo test) throws IOException {
        browser.screenshot(test.getTestMethod().orElseThrow().getName());
        relay.mend();
        browser.open("about:blank");
        assertThat(browser.takeComplaints())
                .allMatch(complaint ->
                        !provoked.isEmpty() && complaint.matches(".*Failed to load resource: .*(" + provoked + ").*"));
    }

    /** By a link such as the demo prints. */
    static void signIn(String role, String namespace, String view) {
        IssuedToken token = fleet.token(role, namespace);
        browser.open(relay.url() + "/console/#token=" + token.token());
        browser.awaitText(".account", role);
        assertThat(browser.address()).endsWith("/console/#/");
        if (!view.isEmpty()) {
            go(view);
        }
    }

    static void go(String view) {
        browser.open(relay.url() + "/console/#/" + view);
    }

    static void expectAsText(String... selectors) {
        for (String selector : selectors) {
            browser.awaitText(selector, HTML);
        }
        assertThat(browser.texts("main img, main script, #injected")).isEmpty();
        assertThat(browser.run("return document.documentElement.scrollWidth - document.documentElement.clientWidth"))
                .as("how far the page is wider than the window")
                .isEqualTo(0L);
    }
}
