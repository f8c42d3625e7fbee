package dev.federation.server.store.formats;

import dev.federation.api.json.Json;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Run;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.support.Samples;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** The workloads of the golden file. Between them they must set every stored field, enum value and subtype. */
final class SampleWorkloads {

    /** Between them they set everything that a spec can hold. */
    static final List<WorkloadSpec> SPECS = Samples.of(WorkloadSpec.class).stream()
            .map(SampleWorkloads::shortened)
            .toList();

    private static final Instant CREATED = Instant.parse("2030-01-01T00:00:00Z");

    static final List<AttemptPhase> PHASES = List.of(
            new AttemptPhase.Held(CREATED),
            new AttemptPhase.Reserving(CREATED),
            new AttemptPhase.Releasing(),
            new AttemptPhase.Starting(CREATED, true),
            new AttemptPhase.Running(),
            new AttemptPhase.Evicting(EvictionReason.LOST, new AttemptPhase.Starting(null, false)),
            new AttemptPhase.Withdrawing("refused", EvictionReason.DISPLACED),
            new AttemptPhase.Removing("moved", EvictionReason.DRAINED),
            new AttemptPhase.Abandoned(EvictionReason.LOST),
            new AttemptPhase.Gone());

    private SampleWorkloads() {}

    static List<Workload> all() {
        return IntStream.range(0, SPECS.size())
                .mapToObj(index -> running(index, SPECS.get(index)))
                .toList();
    }

    /** Only the first list under each key keeps all its items, which is enough for every enum value to occur. */
    private static WorkloadSpec shortened(WorkloadSpec spec) {
        JsonNode row = Json.MAPPER.readTree(StoredForm.writeSpec(spec));
        shorten(row, new HashSet<>());
        return StoredForm.readSpec(row.toString());
    }

    private static void shorten(JsonNode node, Set<String> seen) {
        node.forEachEntry((key, value) -> {
            if (value instanceof ArrayNode items && !seen.add(key)) {
                while (items.size() > 1) {
                    items.remove(1);
                }
            }
        });
        node.forEach(child -> shorten(child, seen));
    }

    /** It has every phase at once, which no real workload does. */
    private static Workload running(int index, WorkloadSpec spec) {
        List<RunKey> keys = List.of(sample(RunKey.class, index));
        List<RevisionPhase> phases = List.of(
                new RevisionPhase.Ended(sample(Outcome.class, index), true, true),
                new RevisionPhase.Halted(sample(PendingReason.class, index)),
                new RevisionPhase.Complete(),
                new RevisionPhase.RollingOut(),
                new RevisionPhase.Pending());
        List<Revision> revisions = IntStream.range(0, 4)
                .mapToObj(older -> new Revision(
                        4 - older,
                        older == 3 ? SPECS.get(0) : spec,
                        sample(Revision.Origin.class, index),
                        keys,
                        older == 0 ? sample(Permit.class, index) : Permit.NO_CHECKS,
                        phases.get((index + older) % phases.size())))
                .toList();
        Run finished = new Run.Finished(1, sample(RunnableStatus.class, index));
        return new Workload(
                Samples.WORKLOAD,
                new WorkloadKey("ci", "sample-" + index),
                CREATED,
                sample(CheckRequest.class, index),
                sample(Mode.class, index),
                new Revisions(revisions.get(0), revisions.get(1), revisions.get(2), revisions.get(3), 1),
                attempts(index, spec, keys),
                1,
                Runs.NONE.with(keys.get(0), "east", finished).with(keys.get(0), "west", new Run.MayHaveStarted(2)),
                sample(QueueState.class, index));
    }

    /** The first has every field set, and a spec of its own in all workloads but the first. */
    private static List<Attempt> attempts(int index, WorkloadSpec spec, List<RunKey> keys) {
        Order full = new Order(
                1,
                SPECS.get(index == 1 ? 0 : index),
                sample(Fitting.class, index),
                keys,
                keys,
                sample(Order.Update.class, index),
                Map.of("Job.batch/j", List.of("n0")));
        List<Attempt> attempts = new ArrayList<>(List.of(new Attempt(
                1,
                "east",
                new AttemptPhase.Running(),
                full,
                sample(ObservedStatus.class, index),
                CREATED,
                true,
                true)));
        Fitting whole = new Fitting(ClusterOverrides.WHOLE, Map.of(), Duration.ZERO, Map.of());
        Order plain = new Order(
                1, spec, whole, List.of(), List.of(), new Order.Update(0, 0, false, List.of(), Set.of()), Map.of());
        for (AttemptPhase phase : index == 0 ? PHASES : List.<AttemptPhase>of()) {
            int number = attempts.size() + 1;
            attempts.add(
                    new Attempt(number, "cluster-" + number, phase, plain, ObservedStatus.NOTHING, null, false, false));
        }
        return attempts;
    }

    private static <T> T sample(Class<T> type, int index) {
        List<T> samples = Samples.of(type);
        return samples.get(index % samples.size());
    }
}
