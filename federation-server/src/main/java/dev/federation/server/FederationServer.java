package dev.federation.server;

import dev.federation.api.net.Loopback;
import dev.federation.server.ops.bootstrap.CreateSecrets;
import dev.federation.server.ops.settings.NetworkDefaults;
import dev.federation.server.ops.settings.PortValidator;
import dev.federation.server.ops.settings.ServerPort;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;

/** The control plane. */
@SpringBootApplication(proxyBeanMethods = false)
public class FederationServer {
    private static final Logger LOG = LoggerFactory.getLogger(FederationServer.class);

    public static void main(String[] args) {
        List<String> words = new DefaultApplicationArguments(args).getNonOptionArgs();
        if (words.contains("backup") || words.contains("restore")) {
            System.exit(BackupCommands.run(words, args));
        }
        if (words.contains("create-secrets")) {
            System.exit(CreateSecrets.run(System.getenv()));
        }
        try {
            SpringApplication application = new SpringApplication(FederationServer.class);
            application.addInitializers(new PortValidator(), new NetworkDefaults());
            Environment running = application.run(args).getEnvironment();
            LOG.info(
                    "Federation is ready: the API is on port {}, health and metrics on port {}",
                    ServerPort.API.number(running),
                    ServerPort.MANAGEMENT.number(running));
            if (NetworkDefaults.isPlainOnLoopback(running)) {
                LOG.info(
                        "Only this machine can connect. For others, set up TLS with server.ssl, or set server.address");
            } else if (Loopback.is(running.getProperty("management.server.address", ""))) {
                LOG.info("Only this machine can read health and metrics. For others, set management.server.address");
            }
        } catch (RuntimeException failure) {
            // Not through the log, which a failed start may have left unconfigured or stopped.
            System.err.println("federation-server cannot start: " + StartFailure.describe(failure));
            System.exit(1);
        }
    }
}
