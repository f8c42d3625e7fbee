package dev.federation.agent.app;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.agent.kube.Fabric8KubeApi;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.boot.web.server.WebServerException;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;

/** The agent as a program. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableConfigurationProperties(AgentProperties.class)
public class AgentApplication {
    private final ProcessEnvironment environment = new ProcessEnvironment(System.getenv());

    public static void main(String[] args) {
        // With a smaller common pool, as on two cores, CompletableFuture starts a thread per API server reply.
        System.getProperties().putIfAbsent("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
        SpringApplication application = new SpringApplication(AgentApplication.class);
        application.setDefaultProperties(Map.of("spring.config.name", "cluster-agent"));
        application.addInitializers(
                context -> checkPort(context.getEnvironment().getProperty("server.port", "")));
        try {
            application.run(args);
        } catch (RuntimeException e) {
            System.err.println("The agent cannot start: " + explain(e).replaceAll("\\s+", " "));
            System.exit(2);
        }
    }

    /** Checked here because Spring's own error message would not name the setting. */
    private static void checkPort(String port) {
        if (!port.matches("-1|\\d{1,5}") || Integer.parseInt(port) > 65_535) {
            throw new AgentSettingException("server.port: \"" + port + "\" is not a port number");
        }
    }

    private static String explain(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BindException wrong) {
                return wrong.getName() + " has a wrong value: " + root.getMessage();
            }
            if (cause instanceof WebServerException && !(cause instanceof PortInUseException)) {
                return "cannot listen on server.address and server.port: " + root.getMessage();
            }
            if (cause instanceof PortInUseException taken) {
                return "server.port " + taken.getPort() + " is in use";
            }
        }
        return root instanceof AgentSettingException ? String.valueOf(root.getMessage()) : root.toString();
    }

    @Bean
    AgentSettings settings(AgentProperties properties) {
        return properties.check(environment);
    }

    @Bean
    Fabric8KubeApi kubeApi(AgentProperties properties) {
        return environment.kubeApi(properties.context());
    }

    @Bean
    Agent agent(AgentSettings settings, Fabric8KubeApi kubeApi) {
        return new Agent(settings, kubeApi);
    }

    /** Starts the agent after everything else, so that a program which fails to start has not touched the cluster. */
    @Bean
    ApplicationRunner starter(Agent agent) {
        return args -> {
            HeapTrimmer.start();
            agent.start();
        };
    }

    /** Part of readiness but not of liveness, because restarting the agent fixes neither the server nor the cluster. */
    @Bean
    HealthIndicator federationHealthIndicator(Agent agent) {
        return () -> {
            String problem = agent.status().problem();
            return (problem == null ? Health.up() : Health.down().withDetail("problem", problem)).build();
        };
    }

    @Bean
    AgentMeters agentMeters(Agent agent, MeterRegistry registry) {
        return new AgentMeters(agent, registry);
    }
}
