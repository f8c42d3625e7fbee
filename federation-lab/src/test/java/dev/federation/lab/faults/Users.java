package dev.federation.lab.faults;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.control.Workloads;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Verdict;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.workload.Contents;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Sends more work than there is room for, changes its mind, and remembers what it has asked for. */
final class Users {
    static final String NAMESPACE = "ci";
    static final String CHECK = "approval";
    private static final int NAMES = 7;

    /** Whether every pod asks for one CPU, so that no room is lost to fragments. */
    final boolean podsAreAlike;

    private final Simulation world;
    private final Random random;
    private final Map<String, Bundles> writers = new HashMap<>();
    private final Map<WorkloadKey, Content> lastSent = new HashMap<>();
    private final Map<String, ObjectNode> documents = new HashMap<>();
    private final Map<UUID, Integer> extraRuns = new HashMap<>();
    private final Set<UUID> gated = new HashSet<>();
    private final Set<Run> approved = new HashSet<>();
    private long ids;

    /** One document of one workload. */
    record Run(UUID workload, String digest) {}

    Users(Simulation world) {
        this.world = world;
        this.random = world.random;
        this.podsAreAlike = random.nextBoolean();
    }

    ObjectNode document(String digest) {
        return documents.get(digest);
    }

    List<ObjectNode> documents(Content content) {
        return content.objects().stream()
                .map(object -> document(object.digest()).deepCopy())
                .toList();
    }

    /** Once, and once more for each rerun and each forced move. */
    int runsAllowed(UUID workload) {
        return 1 + extraRuns.getOrDefault(workload, 0);
    }

    boolean mayStart(Run run) {
        return !gated.contains(run.workload()) || approved.contains(run);
    }

    void act() {
        WorkloadKey key = new WorkloadKey(NAMESPACE, "w" + random.nextInt(NAMES));
        switch (world.database.find(key).isEmpty() ? 0 : random.nextInt(10)) {
            case 0, 1, 2, 3 -> submit(key, write(key), false);
            case 4 -> submit(key, lastSent.get(key), random.nextBoolean());
            case 5 -> request(key, "cancel", plane -> plane.workloads().cancel(key, new Event.Cancelled(null, "user")));
            case 6, 7 -> request(key, "delete", plane -> plane.workloads().delete(key, false));
            default -> reschedule(key, random.nextInt(3) == 0);
        }
    }

    /** Plays the approver, who may be late or say no, and the collector of logs. To be called once a second. */
    void attend() {
        for (Workload workload : world.database.workloads()) {
            if (!Needs.logs(workload).isEmpty() && random.nextInt(3) == 0) {
                AttemptId attempt =
                        new AttemptId(workload.id(), workload.attempt().number());
                world.server.tell(plane -> plane.workloads().logsStored(attempt));
            }
            if (Needs.permit(workload).isPresent() && random.nextInt(10) == 0) {
                world.clock.after(random.nextInt(10_000), () -> answer(workload, random.nextInt(5) > 0));
            }
        }
    }

    private Content write(WorkloadKey key) {
        Bundle bundle = writers.computeIfAbsent(
                        key.name(), name -> new Bundles(random, name, podsAreAlike ? 1 : 1 + random.nextInt(2)))
                .next();
        return Contents.of(bundle, value -> {
            String digest = UUID.nameUUIDFromBytes(Json.canonical(value)).toString();
            if (value instanceof ObjectNode document) {
                documents.put(digest, document);
            }
            return digest;
        });
    }

    private void submit(WorkloadKey key, Content content, boolean rerun) {
        UUID id = new UUID(0, ++ids);
        lastSent.put(key, content);
        if (writers.get(key.name()).gated) {
            gated.add(id);
        }
        world.note("user: submit " + key.name() + (rerun ? " to run again" : ""));
        world.server.ask(key, plane -> {
            Workloads.Accepted accepted =
                    plane.workloads().submit(key, id, new Event.Submitted(content, rerun, null), new byte[0]);
            if (rerun) {
                allowAnotherRun(plane, key);
            }
            return () -> world.promises.forEach(
                    promise -> promise.acknowledged(accepted.workload().get()));
        });
    }

    private void reschedule(WorkloadKey key, boolean force) {
        request(key, force ? "move by force" : "move", plane -> {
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
            asked.revision().content().objects().forEach(object -> approved.add(new Run(asked.id(), object.digest())));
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

    private void request(WorkloadKey key, String what, Consumer<ControlPlane> work) {
        world.note("user: " + what + " " + key.name());
        world.server.ask(key, plane -> {
            work.accept(plane);
            return () -> {};
        });
    }
}
