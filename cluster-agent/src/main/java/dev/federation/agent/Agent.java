package dev.federation.agent;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.link.Dialer;
import dev.federation.agent.link.WebSocketDialer;
import dev.federation.agent.loop.ThreadLoop;

/** Joins one cluster to a federation. Any number can run in one JVM. */
public final class Agent implements AutoCloseable {
    private final ThreadLoop loop = new ThreadLoop();
    private final AgentSession session;

    /** The caller keeps ownership of {@code kubeApi}, and must close it. */
    public Agent(AgentSettings settings, KubeApi kubeApi) {
        Dialer dialer = new WebSocketDialer(settings.url(), settings.token(), settings.caFile(), settings.proxy());
        session = new AgentSession(loop, dialer, kubeApi, settings.limits(), settings.state());
    }

    /** Returns at once. The agent keeps retrying until it is closed, whether the server or the cluster is down. */
    public void start() {
        loop.post(session::start);
    }

    public AgentStatus status() {
        return session.status();
    }

    /** How many times the agent has put back an object that someone deleted or edited. */
    public long repairCount() {
        return session.repairCount();
    }

    /** Leaves everything in the cluster as it is. */
    @Override
    public void close() {
        loop.close();
        session.close();
    }
}
