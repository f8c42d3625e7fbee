package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.fleet.AgentLink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The requests to one cluster's agent: those that are open, and those that wait for a connection or a free slot. */
final class ClusterRequests {
    private static final AgentReply NOT_CONNECTED = new AgentReply.Unavailable("its agent is not connected");
    private static final AgentReply BUSY = new AgentReply.Unavailable(
            "its agent has " + Protocol.MAX_OPEN_REQUESTS + " requests open, which is the limit");

    /** Oldest first, each with its id. */
    private final Map<PendingRequest, Long> ids = new LinkedHashMap<>();

    private final Map<Long, PendingRequest> open = new HashMap<>();
    private final Set<PendingRequest> waiting = new LinkedHashSet<>();
    private @Nullable AgentLink link;
    private long lastId;

    /** Compared by identity, since two callers may make the same request. */
    static final class PendingRequest {
        private final AgentRequest request;
        private final Consumer<AgentReply> replies;

        /** Runs when the connection ends. Null for a request that is sent again on the next connection. */
        private final @Nullable Runnable ended;

        private boolean concluded;

        PendingRequest(AgentRequest request, Consumer<AgentReply> replies, @Nullable Runnable ended) {
            this.ended = ended;
            this.request = request;
            this.replies = replies;
        }
    }

    void add(PendingRequest pending) {
        ids.put(pending, ++lastId);
        offer(pending);
    }

    void remove(PendingRequest pending) {
        Long id = ids.remove(pending);
        waiting.remove(pending);
        if (open.remove(id) != null) {
            requireNonNull(link).send(new ServerMessage.Cancel(requireNonNull(id)));
            waiting.stream().findFirst().ifPresent(this::offer);
        }
    }

    void more(PendingRequest pending) {
        sendIfOpen(pending, ServerMessage.More::new);
    }

    void conclude(PendingRequest pending) {
        pending.concluded = true;
        sendIfOpen(pending, ServerMessage.Conclude::new);
    }

    void connected(AgentLink welcomed) {
        startOver(welcomed);
    }

    void disconnected(AgentLink closed) {
        if (closed.equals(link)) {
            startOver(null);
        }
    }

    /** Drops an answer to a request that is not open on this link, since it may have crossed the cancellation. */
    void answered(AgentLink from, AgentMessage.Answer answer) {
        PendingRequest pending = open.get(answer.id());
        if (pending != null && from.equals(link)) {
            pending.replies.accept(answer.reply());
        }
    }

    boolean isIdle() {
        return link == null && ids.isEmpty();
    }

    private void startOver(@Nullable AgentLink next) {
        link = next;
        for (PendingRequest pending : open.values()) {
            if (pending.ended != null) {
                ids.remove(pending);
                pending.ended.run();
            }
        }
        open.clear();
        waiting.clear();
        ids.keySet().forEach(this::offer);
    }

    private void offer(PendingRequest pending) {
        if (link == null) {
            pending.replies.accept(NOT_CONNECTED);
        } else if (open.size() >= Protocol.MAX_OPEN_REQUESTS) {
            waiting.add(pending);
            pending.replies.accept(BUSY);
        } else {
            long id = requireNonNull(ids.get(pending));
            waiting.remove(pending);
            open.put(id, pending);
            link.send(new ServerMessage.Ask(id, pending.request));
            if (pending.concluded) {
                link.send(new ServerMessage.Conclude(id));
            }
        }
    }

    private void sendIfOpen(PendingRequest pending, LongFunction<ServerMessage> message) {
        Long id = ids.get(pending);
        if (id != null && open.containsKey(id)) {
            requireNonNull(link).send(message.apply(id));
        }
    }
}
