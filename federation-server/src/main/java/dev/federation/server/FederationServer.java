package dev.federation.server;

import dev.federation.server.settings.Port;
import dev.federation.server.settings.PortSettings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;

/** The control plane. */
@SpringBootApplication(proxyBeanMethods = false)
public class FederationServer {
    private static final Logger LOG = LoggerFactory.getLogger(FederationServer.class);

    public static void main(String[] args) {
        try {
            SpringApplication application = new SpringApplication(FederationServer.class);
            application.addInitializers(new PortSettings());
            Environment running = application.run(args).getEnvironment();
            LOG.info(
                    "Federation is ready: the API is on port {}, health and metrics on port {}",
                    Port.API.number(running),
                    Port.MANAGEMENT.number(running));
        } catch (RuntimeException failure) {
            // Not through the log, which a failed start may have left unconfigured or stopped.
            System.err.println("federation-server cannot start: " + StartFailure.describe(failure));
            System.exit(1);
        }
    }
}
