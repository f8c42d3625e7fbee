package dev.federation.agent.log;

import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.LogQuery;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.MemberException;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The member's logs, within the agent's limits. */
public final class LogSource {
    private static final int MAX_FOLLOWS = 256;
    /** Apart from the streams that are followed, so that a container which has ended never waits for one that runs. */
    private static final int MAX_READS = 64;

    private final Loop loop;
    private final Member member;
    private final Predicate<String> allowedNamespace;
    private final Supplier<Inventory> inventory;
    private final Slots follows = new Slots(MAX_FOLLOWS);
    private final Slots reads = new Slots(MAX_READS);

    public LogSource(Loop loop, Member member, Predicate<String> allowedNamespace, Supplier<Inventory> inventory) {
        this.loop = loop;
        this.member = member;
        this.allowedNamespace = allowedNamespace;
        this.inventory = inventory;
    }

    /** Reads only the pods that bear this federation's marks for the attempt. */
    public AttemptLogs follow(Request.FollowLogs request, Consumer<Reply> asker) {
        AttemptLogs logs = new AttemptLogs(loop, inventory.get(), request.namespace(), this, asker);
        logs.start(request);
        return logs;
    }

    Member.LogStream open(LogQuery query, Member.LogListener listener) {
        if (!allowedNamespace.test(query.namespace())) {
            throw new MemberException(403, "NotAllowed", "the agent does not allow the namespace " + query.namespace());
        }
        return member.readLog(query, listener);
    }

    Slots follows() {
        return follows;
    }

    Slots reads() {
        return reads;
    }
}
