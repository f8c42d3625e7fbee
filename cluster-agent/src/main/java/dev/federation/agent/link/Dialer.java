package dev.federation.agent.link;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.ServerMessage;

/** Opens connections to the server. */
public interface Dialer {
    /** May block. If it throws, the listener is never called. */
    void dial(Listener listener);

    /** Receives the events of one connection, in order, on any thread. */
    interface Listener {
        void opened(Socket socket);

        void received(ServerMessage message);

        /** Always the last call. It is also made for a connection that never opened. */
        void closed(String why);
    }

    /** An open connection. */
    interface Socket {
        /** Returns at once, and calls back when the network has taken the message. */
        void send(AgentMessage message, Runnable written);

        void close();
    }
}
