package dev.federation.agent.inventory;

import dev.federation.agent.loop.Backoff;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the API server now and then whether it is there, which cluster it is, and what it serves. */
public final class Probe {
    private static final Duration EVERY = Duration.ofSeconds(5);
    private static final Duration DISCOVER_EVERY = Duration.ofSeconds(30);

    private final Loop loop;
    private final Member member;
    private final Runnable answered;
    private final Backoff backoff;
    private @Nullable String clusterUid;
    private Member.Discovery discovery = new Member.Discovery("", List.of());
    private @Nullable String problem = "the agent has not reached its API server yet";
    private Instant nextDiscovery = Instant.MIN;

    /** The callback runs on the loop after every probe, failed or not. */
    public Probe(Loop loop, Member member, Runnable answered) {
        this.loop = loop;
        this.member = member;
        this.answered = answered;
        this.backoff = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(3), loop.random());
    }

    public void start() {
        Member.Discovery fresh = problem == null && loop.now().isBefore(nextDiscovery) ? discovery : null;
        loop.offload(() -> {
            try {
                String uid = member.clusterUid();
                Member.Discovery served = fresh != null ? fresh : member.discover();
                loop.post(() -> succeeded(uid, served, fresh == null));
            } catch (RuntimeException e) {
                loop.post(() -> failed(e));
            }
        });
    }

    /** The last that was read; null before the first answer. */
    public @Nullable String clusterUid() {
        return clusterUid;
    }

    public Member.Discovery discovery() {
        return discovery;
    }

    public @Nullable String problem() {
        return problem;
    }

    private void succeeded(String uid, Member.Discovery served, boolean discovered) {
        clusterUid = uid;
        discovery = served;
        problem = null;
        if (discovered) {
            nextDiscovery = loop.now().plus(DISCOVER_EVERY);
        }
        backoff.reset();
        loop.postAfter(EVERY, this::start);
        answered.run();
    }

    private void failed(RuntimeException e) {
        problem = "cannot read from the API server: " + e.getMessage();
        loop.postAfter(backoff.next(), this::start);
        answered.run();
    }
}
