package dev.federation.lab.simulation;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.client.LogStream;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** A member as one life of its agent reaches it. The rest of the world goes on between any two calls. */
final class FaultyMember implements KubeApi {
    private static final int MOST_BLOCKED_CALLS = 4;
    private static final int LATEST_WRITE_MILLIS = 10_000;

    private final Simulation world;
    private final Site site;
    private final AgentLife life;
    private final KubeApi real;
    private final List<Watch> watches = new ArrayList<>();
    private int blocked;

    FaultyMember(Simulation world, Site site, AgentLife life) {
        this.world = world;
        this.site = site;
        this.life = life;
        this.real = site.member;
    }

    void closeWatches() {
        watches.forEach(Watch::close);
    }

    @Override
    public String clusterUid() {
        return read(real::clusterUid);
    }

    @Override
    public Discovery discover() {
        return read(real::discover);
    }

    @Override
    public Optional<ObjectNode> get(ResourceType type, String namespace, String name) {
        return read(() -> real.get(type, namespace, name));
    }

    @Override
    public List<ObjectNode> list(ListQuery query) {
        return read(() -> real.list(query));
    }

    @Override
    public ObjectNode dryRun(ResourceType type, String namespace, ObjectNode document) {
        return read(() -> real.dryRun(type, namespace, admitted(document)));
    }

    @Override
    public ObjectNode create(ResourceType type, String namespace, ObjectNode document) {
        return write(() -> real.create(type, namespace, admitted(document)));
    }

    @Override
    public ObjectNode patch(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        return write(() -> {
            target(type, namespace, name).ifPresent(object -> world.promises.forEach(p -> p.patching(site, object)));
            return real.patch(type, namespace, name, mergePatch);
        });
    }

    @Override
    public void patchStatus(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        patch(type, namespace, name, mergePatch);
    }

    @Override
    public void delete(ResourceType type, String namespace, String name, Deletion deletion) {
        write(() -> {
            target(type, namespace, name)
                    .filter(object -> object.metadata().uid().equals(deletion.uid()))
                    .ifPresent(object -> {
                        world.note(site.name + ": its agent deletes " + object);
                        world.promises.forEach(promise -> promise.deleting(site, object));
                    });
            real.delete(type, namespace, name, deletion);
            return name;
        });
    }

    @Override
    public Watch watch(ListQuery query, Watcher watcher) {
        Watch watch = new FaultyWatch(world, site, query, watcher);
        watches.add(watch);
        return watch;
    }

    @Override
    public LogStream readLog(PodLogQuery query, LogListener listener) {
        return real.readLog(query, listener);
    }

    private Optional<RealObject> target(ResourceType type, String namespace, String name) {
        return real.get(type, namespace, name)
                .filter(object -> !Site.isAgentsOwn(namespace))
                .map(RealObject::of);
    }

    private ObjectNode admitted(ObjectNode document) {
        if (site.refuses()) {
            throw new KubeApiException(403, "Forbidden", "a policy of this member forbids it");
        }
        return document;
    }

    private <T> T read(Supplier<T> call) {
        if (blocked < MOST_BLOCKED_CALLS) {
            blocked++;
            world.clock.pass(world.random.nextInt(20));
            blocked--;
        }
        life.survive(Fault.AGENT_CRASH_BEFORE_CALL);
        if (world.faults.strikes(Fault.CALL_FAILS, site.name)) {
            throw new KubeApiException(world.random.nextBoolean() ? 429 : 503, "Unavailable", "try again later");
        }
        return call.get();
    }

    private <T> T write(Supplier<T> call) {
        return read(() -> {
            if (world.faults.strikes(Fault.UNKNOWN_WRITE_LOST, site.name)) {
                throw noAnswer();
            }
            if (world.faults.strikes(Fault.UNKNOWN_WRITE_LATE, site.name)) {
                world.clock.after(world.random.nextInt(LATEST_WRITE_MILLIS), () -> land(call));
                life.survive(Fault.AGENT_CRASH_DURING_WRITE);
                throw noAnswer();
            }
            T result = call.get();
            life.survive(Fault.AGENT_CRASH_AFTER_WRITE);
            if (world.faults.strikes(Fault.UNKNOWN_WRITE_KEPT, site.name)) {
                throw noAnswer();
            }
            return result;
        });
    }

    /** The API server may carry a write out after the agent that sent it has died. */
    private void land(Supplier<?> call) {
        try {
            world.note(site.name + ": a late write lands");
            call.get();
        } catch (KubeApiException refused) {
            world.note(site.name + ": " + refused.getMessage());
        }
    }

    private static KubeApiException noAnswer() {
        return new KubeApiException(KubeApiException.NO_ANSWER, "NoAnswer", "the connection was lost");
    }
}
