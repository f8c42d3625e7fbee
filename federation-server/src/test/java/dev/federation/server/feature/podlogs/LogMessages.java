package dev.federation.server.feature.podlogs;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.LogText;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.SocketAgent;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What a scripted agent is asked and answers about logs. */
final class LogMessages {
    private LogMessages() {}

    static ServerMessage.Ask ask(SocketAgent agent, Delegation run) {
        return agent.next(ServerMessage.Ask.class, ask -> asks(ask, run));
    }

    static boolean asks(ServerMessage message, Delegation run) {
        return message instanceof ServerMessage.Ask ask
                && ask.request() instanceof AgentRequest.FollowLogs logs
                && logs.attempt().equals(run.attempt());
    }

    static boolean removes(ServerMessage message, Delegation run) {
        return message instanceof ServerMessage.Remove remove
                && remove.attempt().equals(run.attempt());
    }

    static void awaitMessage(SocketAgent agent, ServerMessage expected) {
        agent.next(ServerMessage.class, expected::equals);
    }

    static void send(SocketAgent agent, long id, AgentReply.Logs.Progress progress, LogText... texts) {
        send(agent, id, new AgentReply.Logs(List.of(texts), List.of(), progress));
    }

    /** Returns once the reply is stored. */
    static void send(SocketAgent agent, long id, AgentReply.Logs reply) {
        agent.send(new AgentMessage.Answer(id, reply));
        awaitMessage(agent, new ServerMessage.More(id));
    }

    static LogText text(String pod, String container, String lines) {
        return new LogText(pod, container, ByteBuffer.wrap(lines.getBytes(StandardCharsets.UTF_8)));
    }
}
