package dev.federation.lab.simulation;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.runtime.manifests.Manifest;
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
    static final String FIRST = "ci";
    static final String SECOND = "shop";

    /** Every owner denies it, and some users try it all the same. */
    static final String DENIED = "kube-public";

    static final List<String> NAMESPACES = List.of(FIRST, SECOND, DENIED);
    static final String JOB_CHECK = "scan";
    static final String CHECK = "approval";

    /** Whether every pod asks for one CPU, so that no room is lost to fragments. */
    final boolean podsAreAlike;

    final boolean preferServices;
    final boolean keepData;
    final boolean renameObjects;
    final boolean nameJobChecks;
    final boolean overreach;

    private final Simulation world;
    private final Random random;
    private final Map<WorkloadKey, Bundles> writers = new HashMap<>();
    private final int names;
    private final Map<WorkloadKey, List<WorkloadSpec>> sent = new HashMap<>();
    private final Map<String, Manifest> manifests = new HashMap<>();
    private final Set<WorkloadKey> rolledBack = new HashSet<>();
    private final Set<UUID> resumed = new HashSet<>();
    private final Set<UUID> forced = new HashSet<>();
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
            digest = RealObject.ofDocument(digest);
        }
    }

    Users(Simulation world) {
        this.world = world;
        this.random = world.random;
        this.podsAreAlike = random.nextBoolean();
        this.preferServices = random.nextInt(3) > 0;
        this.keepData = random.nextInt(3) == 0;
        this.renameObjects = random.nextInt(3) == 0;
        this.nameJobChecks = random.nextInt(4) == 0;
        this.overreach = random.nextInt(3) == 0;
        this.names = 3 + random.nextInt(6);
    }

    ObjectNode document(String digest) {
        return documents.get(RealObject.ofDocument(digest));
    }

    List<ObjectNode> documents(Order order) {
        return manifests.get(order.spec().digest()).documents(order).stream()
                .map(ObjectNode::deepCopy)
                .toList();
    }

    boolean mayFailOver(Workload workload) {
        return workload.answers() == null && writers.get(workload.key()).mayFailOver();
    }

    /** Whether the turn that is being committed has cancelled, moved or deleted it on request. */
    boolean haveJustStopped(Workload workload) {
        return stoppedInThisTurn.contains(workload.key());
    }

    Storage storage(Workload workload) {
        return workload.answers() == null ? writers.get(workload.key()).storage : Storage.NONE;
    }

    boolean mountClaim(Workload workload, String claim) {
        return storage(workload).mounts(workload.key().name(), claim);
    }

    /** Whether they have ever moved it by force. */
    boolean haveForced(Workload workload) {
        return forced.contains(workload.id());
    }

    boolean haveRerun(Workload workload) {
        return rerun.contains(workload.id());
    }

    /** Resuming a workload also asks for the Jobs of its checks. */
    boolean haveResumed(Workload workload) {
        return resumed.contains(workload.id())
                || (workload.answers() != null
                        && resumed.contains(workload.answers().workload()));
    }

    /** A bundle that is sent to a restored server may bring a Job whose run the backup does not know of. */
    void restoring() {
        rolledBack.addAll(sent.keySet());
    }

    void allowAnotherRun(UUID workload) {
        extraRuns.merge(workload, 1, Integer::sum);
    }

    void resume(WorkloadKey key) {
        request(key, "resume", plane -> {
            plane.recovery().resume(key, "operator");
            resumed.add(plane.workloads().find(key).orElseThrow().id());
            allowAnotherRun(plane, key);
        });
    }

    void delete(WorkloadKey key, boolean force) {
        stop(
                key,
                force ? "delete by force" : "delete",
                plane -> plane.workloads().delete(key, force));
    }

    void turnBegins() {
        stoppedInThisTurn.clear();
    }

    /** Once, and once more for each rerun, rollback, forced move and resumption. */
    int runsAllowed(UUID workload) {
        return 1 + extraRuns.getOrDefault(workload, 0);
    }

    boolean mayStart(Run run) {
        return !gated.contains(run.workload()) || approved.contains(run);
    }

    void act() {
        WorkloadKey key = anyKey();
        List<WorkloadSpec> earlier = sent.computeIfAbsent(key, unused -> new ArrayList<>());
        if (world.database.find(key).filter(Users::hasFailed).isPresent() && random.nextInt(3) == 0) {
            submit(key, earlier.get(earlier.size() - 1), true);
            return;
        }
        switch (world.database.find(key).isEmpty() ? 0 : random.nextInt(preferServices ? 18 : 12)) {
            case 1 -> submit(key, earlier.get(earlier.size() - 1), random.nextBoolean());
            case 2 -> submit(key, earlier.get(Math.max(0, earlier.size() - 2)), false);
            case 3 -> stop(key, "cancel", plane -> plane.workloads().cancel(key, new Event.Cancelled(null, "user")));
            case 4, 5 -> delete(key, false);
            case 6, 7 -> reschedule(key, random.nextInt(3) == 0);
            default -> submit(key, write(key), false);
        }
    }

    /**
     * Plays the approver, who may be late or say no, the collector of logs, and the server's runner of job checks.
     * To be called once a second.
     */
    void attend() {
        for (Workload workload : world.database.workloads()) {
            for (Attempt finished : Deadlines.awaitingLogs(workload)) {
                if (random.nextInt(3) == 0) {
                    world.server.tell(plane -> plane.workloads().logsStored(Promise.id(workload, finished)));
                }
            }
            Permits.requests(workload).forEach(this::runJob);
            if (Permits.asked(workload).isPresent() && !workload.permit().hasPassed() && random.nextInt(10) == 0) {
                world.clock.after(random.nextInt(10_000), () -> answer(workload, random.nextInt(5) > 0));
            }
        }
    }

    /** Every third is in the second namespace, under a name that the first has too. */
    private WorkloadKey anyKey() {
        if (overreach && random.nextInt(15) == 0) {
            return new WorkloadKey(DENIED, "w0");
        }
        int number = random.nextInt(names);
        return number % 3 == 2
                ? new WorkloadKey(SECOND, "w" + number / 3)
                : new WorkloadKey(FIRST, "w" + (number - number / 3));
    }

    /** Asking again is how the server learns the outcome of a Job that ended while it was down. */
    private void runJob(CheckRequest question) {
        WorkloadKey key = new WorkloadKey(
                question.key().namespace(),
                "scan-" + Long.toHexString(question.id().getLeastSignificantBits()));
        WorkloadSpec content = remember(Bundles.checkJob(key));
        world.server.ask(key, plane -> {
            if (resumed.contains(question.workload())
                    && plane.workloads().find(key).isEmpty()) {
                allowAnotherRun(question.id());
            }
            plane.checks().runJob(question, key, content, new byte[0]);
            return () -> {};
        });
    }

    private static boolean hasFailed(Workload workload) {
        return workload.outcome() != null && !workload.outcome().succeeded();
    }

    private WorkloadSpec write(WorkloadKey key) {
        return remember(writers.computeIfAbsent(key, any -> new Bundles(world, key, podsAreAlike))
                .next());
    }

    private WorkloadSpec remember(Bundle bundle) {
        WorkloadSpec content = WorkloadSpecBuilder.of(bundle, value -> {
            String digest = UUID.nameUUIDFromBytes(Json.canonical(value)).toString();
            if (value instanceof ObjectNode document) {
                documents.put(digest, document);
            }
            return digest;
        });
        manifests.put(content.digest(), Manifest.of(bundle));
        return content;
    }

    private void submit(WorkloadKey key, WorkloadSpec content, boolean again) {
        // A check request adds its revision and cluster to the low bits, for the id of its Job.
        UUID id = new UUID(0, ++ids << 32);
        List<WorkloadSpec> earlier = sent.get(key);
        boolean back =
                earlier.contains(content) && !earlier.get(earlier.size() - 1).equals(content);
        earlier.add(content);
        if (back) {
            rolledBack.add(key);
        }
        if (writers.get(key).gated) {
            gated.add(id);
        }
        world.note("user: submit " + key + (again ? " to run again" : "") + (back ? " as it was" : ""));
        world.server.ask(key, plane -> {
            WorkloadCache.Accepted accepted =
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
            plane.rescheduler().reschedule(key, force);
            if (force) {
                forced.add(plane.workloads().find(key).orElseThrow().id());
                allowAnotherRun(plane, key);
            }
        });
    }

    private void allowAnotherRun(ControlPlane plane, WorkloadKey key) {
        allowAnotherRun(plane.workloads().find(key).orElseThrow().id());
    }

    private void answer(Workload asked, boolean passes) {
        if (passes && world.clock.instant().isBefore(asked.permit().request().deadline())) {
            WorkloadSpec content = asked.revision().spec();
            Stream.concat(
                            content.objects().stream(),
                            content.variants().all().stream().flatMap(variant -> variant.objects().stream()))
                    .forEach(object -> approved.add(new Run(asked.id(), object.digest())));
        }
        CheckResult verdict = passes || world.sabotage == Sabotage.FORGE_PASS
                ? CheckResult.passed("", "user")
                : CheckResult.failed("no", "user");
        Event.Answered answer = new Event.Answered(asked.revision().number(), CHECK, verdict);
        request(asked.key(), passes ? "approve" : "reject", plane -> {
            // After a restore, the revision's number may stand for content that the approver has not read.
            if (plane.workloads()
                    .find(asked.key())
                    .filter(now -> isAnother(asked, now))
                    .isEmpty()) {
                plane.checks().answer(asked.key(), answer);
            }
        });
    }

    private static boolean isAnother(Workload asked, Workload now) {
        Revision revision = asked.revision();
        return now.revision().number() == revision.number()
                && !(now.id().equals(asked.id())
                        && now.revision().spec().digest().equals(revision.spec().digest()));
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
        world.note("user: " + what + " " + key);
        world.server.ask(key, plane -> {
            work.accept(plane);
            return () -> {};
        });
    }
}
