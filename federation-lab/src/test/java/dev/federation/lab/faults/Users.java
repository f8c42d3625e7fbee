package dev.federation.lab.faults;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.control.Workloads;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Order;
import dev.federation.server.lifecycle.Verdict;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.workload.Contents;
import dev.federation.server.workload.Manifest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Sends more work than there is room for, changes its mind, and remembers what it has asked for. */
final class Users {
    static final String NAMESPACE = "ci";
    static final String CHECK = "approval";

    /** Whether every pod asks for one CPU, so that no room is lost to fragments. */
    final boolean podsAreAlike;

    final boolean preferServices;

    private final Simulation world;
    private final Random random;
    private final Map<String, Bundles> writers = new HashMap<>();
    private final int names;
    private final Map<WorkloadKey, List<Content>> sent = new HashMap<>();
    private final Map<String, Manifest> manifests = new HashMap<>();
    private final Set<WorkloadKey> rolledBack = new HashSet<>();
    private final Set<UUID> rerun = new HashSet<>();
    private final Set<WorkloadKey> stoppedInThisTurn = new HashSet<>();
    private final Map<String, ObjectNode> documents = new HashMap<>();
    private final Map<UUID, Integer> extraRuns = new HashMap<>();
    private final Set<UUID> gated = new HashSet<>();
    private final Set<Run> approved = new HashSet<>();
    private long ids;

    /** One document of one workload. */
    record Run(UUID workload, String digest) {
        Run {
            digest = RealObject.withoutShare(digest);
        }
    }

    Users(Simulation world) {
        this.world = world;
        this.random = world.random;
        this.podsAreAlike = random.nextBoolean();
        this.preferServices = random.nextInt(3) > 0;
        this.names = 2 + random.nextInt(6);
    }

    ObjectNode document(String digest) {
        return documents.get(RealObject.withoutShare(digest));
    }

    List<ObjectNode> documents(Order order) {
        return manifests.get(order.revision().content().digest()).documents(order).stream()
                .map(ObjectNode::deepCopy)
                .toList();
    }

    boolean mayFailOver(Workload workload) {
        return writers.get(workload.key().name()).mayFailOver();
    }

    /** Whether the turn that is being committed has cancelled, moved or deleted it on request. */
    boolean haveJustStopped(Workload workload) {
        return stoppedInThisTurn.contains(workload.key());
    }

    boolean haveRerun(Workload workload) {
        return rerun.contains(workload.id());
    }

    void turnBegins() {
        stoppedInThisTurn.clear();
    }

    /** Once, and once more for each rerun, rollback and forced move. */
    int runsAllowed(UUID workload) {
        return 1 + extraRuns.getOrDefault(workload, 0);
    }

    boolean mayStart(Run run) {
        return !gated.contains(run.workload()) || approved.contains(run);
    }

    void act() {
        WorkloadKey key = new WorkloadKey(NAMESPACE, "w" + random.nextInt(names));
        List<Content> earlier = sent.computeIfAbsent(key, unused -> new ArrayList<>());
        switch (world.database.find(key).isEmpty() ? 0 : random.nextInt(preferServices ? 18 : 12)) {
            case 1 -> submit(key, earlier.get(earlier.size() - 1), random.nextBoolean());
            case 2 -> submit(key, earlier.get(Math.max(0, earlier.size() - 2)), false);
            case 3 -> stop(key, "cancel", plane -> plane.workloads().cancel(key, new Event.Cancelled(null, "user")));
            case 4, 5 -> stop(key, "delete", plane -> plane.workloads().delete(key, false));
            case 6, 7 -> reschedule(key, random.nextInt(3) == 0);
            default -> submit(key, write(key), false);
        }
    }

    /** Plays the approver, who may be late or say no, and the collector of logs. To be called once a second. */
    void attend() {
        for (Workload workload : world.database.workloads()) {
            for (Attempt finished : Needs.logs(workload)) {
                if (random.nextInt(3) == 0) {
                    world.server.tell(plane -> plane.workloads().logsStored(Promise.id(workload, finished)));
                }
            }
            if (Needs.permit(workload).isPresent() && random.nextInt(10) == 0) {
                world.clock.after(random.nextInt(10_000), () -> answer(workload, random.nextInt(5) > 0));
            }
        }
    }

    private Content write(WorkloadKey key) {
        Bundle bundle = writers.computeIfAbsent(key.name(), name -> new Bundles(world, name, podsAreAlike))
                .next();
        Content content = Contents.of(bundle, value -> {
            String digest = UUID.nameUUIDFromBytes(Json.canonical(value)).toString();
            if (value instanceof ObjectNode document) {
                documents.put(digest, document);
            }
            return digest;
        });
        manifests.put(content.digest(), Manifest.of(bundle));
        return content;
    }

    private void submit(WorkloadKey key, Content content, boolean again) {
        UUID id = new UUID(0, ++ids);
        List<Content> earlier = sent.get(key);
        boolean back =
                earlier.contains(content) && !earlier.get(earlier.size() - 1).equals(content);
        earlier.add(content);
        if (back) {
            rolledBack.add(key);
        }
        if (writers.get(key.name()).gated) {
            gated.add(id);
        }
        world.note("user: submit " + key.name() + (again ? " to run again" : "") + (back ? " as it was" : ""));
        world.server.ask(key, plane -> {
            Workloads.Accepted accepted =
                    plane.workloads().submit(key, id, new Event.Submitted(content, again, null), new byte[0]);
            if (again) {
                rerun.add(plane.workloads().find(key).orElseThrow().id());
            }
            // The next revision after a rollback may bring back a Job that the rollback replaced.
            if (again || back || rolledBack.contains(key)) {
                allowAnotherRun(plane, key);
            }
            return () -> world.promises.forEach(
                    promise -> promise.acknowledged(accepted.workload().get()));
        });
    }

    private void reschedule(WorkloadKey key, boolean force) {
        stop(key, force ? "move by force" : "move", plane -> {
            plane.moves().reschedule(key, force);
            if (force) {
                allowAnotherRun(plane, key);
            }
        });
    }

    private void allowAnotherRun(ControlPlane plane, WorkloadKey key) {
        extraRuns.merge(plane.workloads().find(key).orElseThrow().id(), 1, Integer::sum);
    }

    private void answer(Workload asked, boolean passes) {
        if (passes && world.clock.instant().isBefore(asked.permit().asking().deadline())) {
            Content content = asked.revision().content();
            Stream.concat(
                            content.objects().stream(),
                            content.variants().all().stream().flatMap(variant -> variant.objects().stream()))
                    .forEach(object -> approved.add(new Run(asked.id(), object.digest())));
        }
        Verdict verdict = passes || world.sabotage == Sabotage.FORGE_PASS
                ? Verdict.passed("", "user")
                : Verdict.failed("no", "user");
        Event.Answered answer = new Event.Answered(asked.revision().number(), CHECK, verdict);
        request(
                asked.key(),
                passes ? "approve" : "reject",
                plane -> plane.checks().answer(asked.key(), answer));
    }

    private void stop(WorkloadKey key, String what, Consumer<ControlPlane> work) {
        request(key, what, plane -> {
            work.accept(plane);
            if (world.sabotage != Sabotage.STOP_UNASKED) {
                stoppedInThisTurn.add(key);
            }
        });
    }

    private void request(WorkloadKey key, String what, Consumer<ControlPlane> work) {
        world.note("user: " + what + " " + key.name());
        world.server.ask(key, plane -> {
            work.accept(plane);
            return () -> {};
        });
    }
}
