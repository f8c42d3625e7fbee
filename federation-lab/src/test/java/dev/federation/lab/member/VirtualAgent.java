package dev.federation.lab.member;

import dev.federation.agent.AgentSession;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.link.Dialer;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.random.RandomGenerator;

/** The real agent on virtual time, with a server that orders what the test says. */
final class VirtualAgent {
    final List<Report> reports = new ArrayList<>();

    private final List<AgentReply> replies = new ArrayList<>();
    private final VirtualTime time;
    private final KubeApi kubeApi;
    private final Map<AttemptId, ServerMessage> orders = new LinkedHashMap<>();
    private Life life;
    private Dialer.Listener connection;
    private boolean serverIsUp = true;

    VirtualAgent(VirtualTime time, KubeApi kubeApi) {
        this.time = time;
        this.kubeApi = kubeApi;
    }

    void start() {
        life = new Life();
        reports.clear();
        new AgentSession(life, this::accept, kubeApi, AgentLimits.DEFAULT).start();
        time.pass(Duration.ZERO);
    }

    /** The agent does nothing more, not even the tasks that were due. */
    void kill() {
        life.over = true;
    }

    /** Sends the order, and states it again on every later connection. */
    void order(AttemptId attempt, ServerMessage order) {
        orders.put(attempt, order);
        connection.received(order);
        time.pass(Duration.ZERO);
    }

    AgentReply ask(AgentRequest request) {
        connection.received(new ServerMessage.Ask(replies.size(), request));
        time.pass(Duration.ofSeconds(1));
        return replies.get(replies.size() - 1);
    }

    /** From the next connection on, the server knows no attempt. */
    void loseOrders() {
        orders.clear();
    }

    void stopServer() {
        serverIsUp = false;
        connection.closed("the server is down");
    }

    void startServer() {
        serverIsUp = true;
    }

    private void accept(Dialer.Listener listener) {
        if (!serverIsUp) {
            listener.closed("the server is down");
            return;
        }
        connection = listener;
        listener.opened(new Dialer.Socket() {
            @Override
            public void send(AgentMessage message, Runnable written) {
                answer(message, listener);
                written.run();
            }

            @Override
            public void close() {}
        });
    }

    private void answer(AgentMessage message, Dialer.Listener listener) {
        if (message instanceof AgentMessage.Hello) {
            listener.received(new ServerMessage.Welcome("federation", "sim", Duration.ofSeconds(5)));
            orders.values().forEach(listener::received);
            listener.received(new ServerMessage.OrdersComplete());
        } else if (message instanceof AgentMessage.Delta delta) {
            reports.addAll(delta.reports());
        } else if (message instanceof AgentMessage.Answer answer) {
            replies.add(answer.reply());
        } else {
            listener.received(new ServerMessage.HeartbeatAck());
        }
    }

    private final class Life implements AgentLoop {
        private final Random random = new Random(1);
        private boolean over;

        @Override
        public void post(Runnable task) {
            postAfter(Duration.ZERO, task);
        }

        @Override
        public void postAfter(Duration delay, Runnable task) {
            time.after(delay, () -> {
                if (!over) {
                    task.run();
                }
            });
        }

        @Override
        public void offload(Runnable task) {
            post(task);
        }

        @Override
        public Instant now() {
            return time.instant();
        }

        @Override
        public RandomGenerator random() {
            return random;
        }
    }
}
