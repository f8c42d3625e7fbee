package dev.federation.lab.simulation;

import dev.federation.agent.AgentSession;
import dev.federation.agent.link.Dialer;
import dev.federation.agent.loop.AgentLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** One process of the real agent, from its start to its crash. */
final class AgentLife implements AgentLoop {
    private final Simulation world;
    private final Site site;
    private final FaultyMember member;
    private final List<Connection> connections = new ArrayList<>();
    private boolean over;

    /** Unwinds a call of a process that is dead. */
    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    AgentLife(Simulation world, Site site) {
        this.world = world;
        this.site = site;
        this.member = new FaultyMember(world, site, this);
    }

    void start() {
        Dialer dialer = listener -> Connection.dial(world, site, listener).ifPresent(connections::add);
        new AgentSession(this, dialer, member, site.owner.limits(world.sabotage)).start();
    }

    /** Does not return if the process has died, or dies now. */
    void survive(Fault crash) {
        if (!over && world.faults.strikes(crash, site.name)) {
            over = true;
            member.closeWatches();
            connections.forEach(world.random.nextInt(4) == 0 ? Connection::swallow : Connection::hangUp);
            world.clock.after(world.random.nextInt(world.random.nextInt(8) == 0 ? 45_000 : 3_000), site::startAgent);
        }
        if (over) {
            throw new Killed();
        }
    }

    @Override
    public void post(Runnable task) {
        postAfter(Duration.ZERO, task);
    }

    @Override
    public void postAfter(Duration delay, Runnable task) {
        world.clock.after(delay, () -> {
            if (!over) {
                task.run();
            }
        });
    }

    @Override
    public void offload(Runnable task) {
        postAfter(Duration.ofMillis(world.random.nextInt(3)), () -> {
            try {
                task.run();
            } catch (Killed killed) {
                world.note(site.name + ": a call dies with its agent");
            }
        });
    }

    @Override
    public Instant now() {
        return world.clock.instant();
    }

    @Override
    public RandomGenerator random() {
        return world.random;
    }
}
