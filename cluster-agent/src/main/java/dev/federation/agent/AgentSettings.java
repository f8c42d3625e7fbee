package dev.federation.agent;

import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.api.net.HttpProxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How an agent reaches its server, and what it may do in its cluster. Run an agent with {@code new Agent(settings,
 * kubeApi)} and {@code start()}; {@code close()} stops it.
 *
 * @param url the server's address, with {@code http} or {@code https}
 * @param token called before each connection, so that the token can be rotated
 * @param caFile the certificates to trust, in PEM; null for the JVM's
 * @param proxy the HTTP proxy to tunnel through; null for none
 * @param state the ConfigMap for what must survive a restart of the agent
 */
public record AgentSettings(
        URI url,
        Supplier<String> token,
        @Nullable Path caFile,
        @Nullable HttpProxy proxy,
        AgentLimits limits,
        StateConfigMap state) {
    public AgentSettings(
            URI url, Supplier<String> token, @Nullable Path caFile, @Nullable HttpProxy proxy, AgentLimits limits) {
        this(url, token, caFile, proxy, limits, StateConfigMap.DEFAULT);
    }

    /** A direct connection, with the default limits. */
    public static AgentSettings of(URI url, String token) {
        return new AgentSettings(url, () -> token, null, null, AgentLimits.DEFAULT);
    }
}
