package dev.federation.lab.simulation;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import tools.jackson.databind.node.ObjectNode;

/** A watch that lags behind the others, or breaks and lists again. */
final class FaultyWatch implements KubeApi.Watch, KubeApi.Watcher {
    private final Simulation world;
    private final Site site;
    private final ListQuery query;
    private final KubeApi.Watcher watcher;
    private final Pipe pipe;
    private KubeApi.Watch real;
    private boolean closed;

    FaultyWatch(Simulation world, Site site, ListQuery query, KubeApi.Watcher watcher) {
        this.world = world;
        this.site = site;
        this.query = query;
        this.watcher = watcher;
        this.pipe = new Pipe(world, 10);
        open();
    }

    @Override
    public void close() {
        closed = true;
        real.close();
    }

    @Override
    public void listing() {
        pipe.put(watcher::listing);
    }

    @Override
    public void listed() {
        pipe.put(watcher::listed);
    }

    @Override
    public void changed(ObjectNode object) {
        pass(() -> watcher.changed(object));
    }

    @Override
    public void deleted(ObjectNode object) {
        pass(() -> watcher.deleted(object));
    }

    @Override
    public void broken(String problem) {
        real.close();
        pipe.put(() -> watcher.broken(problem));
        world.clock.after(world.random.nextInt(8_000), this::open);
    }

    private void open() {
        if (!closed) {
            real = site.member.watch(query, this);
        }
    }

    private void pass(Runnable event) {
        if (world.faults.strikes(Fault.WATCH_BREAKS, site.name)) {
            broken("the watch has expired");
            return;
        }
        if (world.faults.strikes(Fault.WATCH_LAGS, site.name)) {
            pipe.stall(world.random.nextInt(8_000));
        }
        pipe.put(event);
    }
}
