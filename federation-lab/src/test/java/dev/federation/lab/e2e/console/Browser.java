package dev.federation.lab.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import dev.federation.lab.process.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium from the {@code PATH}. Selenium is told where both programs are, and so downloads nothing. */
final class Browser implements AutoCloseable {
    private static final int MOST_TABS = 40;

    private final ChromeDriver driver;
    private final Path logs;

    /** Skips the tests if a program is missing, unless {@code CI=true}. */
    Browser(Path logs) {
        this.logs = logs;
        ChromeOptions options = new ChromeOptions()
                .setBinary(Installed.program("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (new UnixSystem().getUid() == 0) {
            // Chromium's sandbox does not start as root.
            options.addArguments("--no-sandbox");
        }
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Installed.program("chromedriver").toFile())
                        .withLogFile(logs.resolve("chromedriver.log").toFile())
                        .build(),
                options);
    }

    static ConditionFactory eventually() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(30));
    }

    void open(String url) {
        driver.get(url);
    }

    void reload() {
        driver.navigate().refresh();
    }

    String address() {
        return driver.getCurrentUrl();
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** What a user reads in each match, with single spaces. Read in one go, so that no update comes in between. */
    List<String> texts(String selector) {
        return ((List<?>) run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector))
                .stream()
                        .map(text -> text.toString().replaceAll("\\s+", " ").strip())
                        .toList();
    }

    void awaitText(String selector, String... parts) {
        eventually()
                .untilAsserted(
                        () -> assertThat(String.join("\n", texts(selector))).contains(parts));
    }

    void awaitTexts(String selector, String... all) {
        eventually().untilAsserted(() -> assertThat(texts(selector)).containsExactly(all));
    }

    /** Clicks the link or button whose text begins so. */
    void click(String text) {
        element(By.xpath("(//a | //button)[starts-with(normalize-space(), '%s')]".formatted(text)))
                .click();
    }

    void type(String name, CharSequence... keys) {
        element(By.name(name)).sendKeys(keys);
    }

    /** Sends keys to whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** The name that a screen reader gives to what has the focus. */
    String focused() {
        return driver.switchTo().activeElement().getAccessibleName();
    }

    /** Presses Tab until that has the focus, and sees that it shows. */
    void tabTo(String name) {
        for (int tabs = 0; tabs < MOST_TABS && !focused().equals(name); tabs++) {
            press(Keys.TAB);
        }
        assertThat(focused()).isEqualTo(name);
        assertThat(driver.switchTo().activeElement().getCssValue("outline-style"))
                .isEqualTo("solid");
    }

    void resize(int width, String colours) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
    }

    /** The warnings and errors since the last call, among them any violation of the content security policy. */
    List<String> takeComplaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .toList();
    }

    void screenshot(String name) throws IOException {
        Files.write(logs.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private WebElement element(By locator) {
        return eventually()
                .alias(locator.toString())
                .until(() -> driver.findElements(locator), found -> !found.isEmpty())
                .get(0);
    }
}
