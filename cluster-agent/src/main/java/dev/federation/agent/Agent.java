package dev.federation.agent;

import dev.federation.agent.link.Dialer;
import dev.federation.agent.link.WebSocketDialer;
import dev.federation.agent.loop.ThreadLoop;
import dev.federation.agent.member.Member;

/** Joins one cluster to a federation. Any number can run in one JVM. */
public final class Agent implements AutoCloseable {
    private final ThreadLoop loop = new ThreadLoop();
    private final Session session;

    /** The member stays the caller's to close. */
    public Agent(AgentSettings settings, Member member) {
        Dialer dialer = new WebSocketDialer(settings.url(), settings.token(), settings.caFile(), settings.proxy());
        session = new Session(loop, dialer, member, settings.limits(), settings.state());
    }

    /** Returns at once. The agent keeps trying until it is closed, whatever is down. */
    public void start() {
        loop.post(session::start);
    }

    public AgentStatus status() {
        return session.status();
    }

    /** How often it has put back an object that someone deleted or edited. */
    public long putBack() {
        return session.putBack();
    }

    /** Leaves everything in the cluster as it is. */
    @Override
    public void close() {
        loop.close();
        session.close();
    }
}
