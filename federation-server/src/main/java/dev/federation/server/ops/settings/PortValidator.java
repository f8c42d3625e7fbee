package dev.federation.server.ops.settings;

import dev.federation.api.text.Excerpt;
import java.util.List;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Checks the ports before Spring reads them, since its own complaint does not name the setting. */
public final class PortValidator implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final int HIGHEST = 65_535;

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        for (String setting : List.of("server.port", "management.server.port")) {
            String port = context.getEnvironment().getProperty(setting, "").strip();
            // To Spring, 0 is any free port and -1 is none.
            if (!port.matches("-1|\\d{1,5}") || Integer.parseInt(port) > HIGHEST) {
                throw new StartupException(setting + " must be a port number up to 65535, not " + Excerpt.quoted(port));
            }
        }
    }
}
