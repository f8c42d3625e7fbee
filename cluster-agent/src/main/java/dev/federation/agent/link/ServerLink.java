package dev.federation.agent.link;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.Backoff;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Keeps one connection to the server alive, and writes one message at a time to it. Used only on the loop. */
public final class ServerLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerLink.class);
    private static final Duration WELCOME_WITHIN = Duration.ofSeconds(20);
    private static final Duration MIN_SILENCE = Duration.ofSeconds(5);
    private static final int MAX_SILENT_BEATS = 3;

    /** What the link needs from the rest of the agent. */
    public interface Handler {
        AgentMessage.Hello hello();

        /** The next heartbeat's {@link AgentMessage.Heartbeat#problem()}. */
        @Nullable
        String problem();

        /** Called with the welcome, and after that with orders, requests and commit numbers. */
        void received(ServerMessage message);

        void disconnected();
    }

    private final AgentLoop loop;
    private final Dialer dialer;
    private final Handler handler;
    private final Backoff backoff;
    private final Outbox outbox = new Outbox(this::flushSoon);
    private @Nullable Connection connection;
    private @Nullable String lastLoggedProblem;
    private boolean flushPosted;

    public ServerLink(AgentLoop loop, Dialer dialer, Handler handler) {
        this.loop = loop;
        this.dialer = dialer;
        this.handler = handler;
        this.backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(4), loop.random());
    }

    public Outbox outbox() {
        return outbox;
    }

    public void dial() {
        Connection next = new Connection();
        connection = next;
        loop.offload(() -> {
            try {
                dialer.dial(next);
            } catch (RuntimeException e) {
                next.closed(String.valueOf(e.getMessage()));
            }
        });
        loop.postAfter(WELCOME_WITHIN, () -> {
            if (!next.welcomed) {
                next.end("the server did not answer in time");
            }
        });
    }

    /** Drops the connection, and dials again. */
    public void hangUp(String why) {
        if (connection != null) {
            connection.end(why);
        }
    }

    /**
     * Answers a request of the present connection. An earlier reply to that request that is still unsent is replaced.
     */
    public void reply(long id, AgentReply reply) {
        if (connection != null && !connection.ended) {
            connection.replies.put(id, reply);
            flushSoon();
        }
    }

    public void sendHeartbeatNow() {
        if (connection != null && connection.welcomed) {
            connection.beatDue = true;
            flushSoon();
        }
    }

    @Override
    public void close() {
        if (connection != null && connection.socket != null) {
            connection.socket.close();
        }
    }

    /** Flushes after the tasks that are already queued on the loop, so that their changes share one message. */
    private void flushSoon() {
        if (!flushPosted) {
            flushPosted = true;
            loop.post(() -> {
                flushPosted = false;
                if (connection != null) {
                    connection.flush();
                }
            });
        }
    }

    /** One connection. Once it has ended, its callbacks have no effect. */
    private final class Connection implements Dialer.Listener {
        private final Map<Long, AgentReply> replies = new LinkedHashMap<>();
        private Dialer.@Nullable Socket socket;
        private boolean welcomed;
        private boolean ended;
        private boolean writing;
        private boolean beatDue;
        private boolean repliesFirst;
        private int silentBeats;

        @Override
        public void opened(Dialer.Socket opened) {
            loop.post(() -> {
                if (ended) {
                    opened.close();
                } else {
                    socket = opened;
                    send(handler.hello());
                }
            });
        }

        @Override
        public void received(ServerMessage message) {
            loop.post(() -> {
                if (!ended) {
                    handle(message);
                }
            });
        }

        @Override
        public void closed(String why) {
            loop.post(() -> end(why));
        }

        private void handle(ServerMessage message) {
            silentBeats = 0;
            if (message instanceof ServerMessage.Refused refused) {
                end("the server refused this agent: " + refused.reason());
            } else if (message instanceof ServerMessage.HeartbeatAck ack) {
                // Not reset at the welcome: two agents with one token would then disconnect each other at full speed.
                backoff.reset();
                if (ack.commit() > 0) {
                    handler.received(ack);
                }
            } else {
                if (message instanceof ServerMessage.Welcome welcome) {
                    MDC.put("cluster", welcome.cluster());
                    LOG.info("Connected as cluster {}", welcome.cluster());
                    welcomed = true;
                    lastLoggedProblem = null;
                    loop.postAfter(welcome.heartbeatEvery(), () -> beat(welcome.heartbeatEvery()));
                }
                handler.received(message);
            }
        }

        /**
         * Silence is counted in heartbeats and not in time, so that a pause of this process is not blamed on the
         * server.
         */
        private void beat(Duration every) {
            if (ended) {
                return;
            }
            if (silentBeats >= MAX_SILENT_BEATS
                    && every.multipliedBy(silentBeats).compareTo(MIN_SILENCE) >= 0) {
                end("the server stopped answering heartbeats");
                return;
            }
            silentBeats++;
            beatDue = true;
            flush();
            loop.postAfter(every, () -> beat(every));
        }

        private void flush() {
            if (writing || !welcomed || ended) {
                return;
            }
            if (beatDue) {
                beatDue = false;
                send(new AgentMessage.Heartbeat(handler.problem()));
            } else {
                // Replies and the outbox alternate, so that neither can starve the other.
                repliesFirst = !repliesFirst;
                (repliesFirst ? nextAnswer().or(outbox::next) : outbox.next().or(this::nextAnswer))
                        .ifPresent(this::send);
            }
        }

        private Optional<AgentMessage> nextAnswer() {
            return replies.keySet().stream()
                    .findFirst()
                    .map(id -> new AgentMessage.Answer(id, requireNonNull(replies.remove(id))));
        }

        private void send(AgentMessage message) {
            writing = true;
            requireNonNull(socket)
                    .send(
                            message,
                            () -> loop.post(() -> {
                                writing = false;
                                flush();
                            }));
        }

        private void end(String why) {
            if (ended) {
                return;
            }
            ended = true;
            if (socket != null) {
                socket.close();
            }
            if (!why.equals(lastLoggedProblem)) {
                LOG.warn("Not connected, and will keep trying: {}", why);
                lastLoggedProblem = why;
            }
            outbox.close();
            handler.disconnected();
            loop.postAfter(backoff.next(), ServerLink.this::dial);
        }
    }
}
