package dev.federation.server.store.formats;

import dev.federation.api.json.Json;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DuplicateRuns;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.Inheritance;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Rollout;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.support.Samples;
import java.time.Instant;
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

    private static Workload running(int index, WorkloadSpec spec) {
        Revision revision = new Revision(
                1, spec, false, new Inheritance(List.of(), null), null, false, null, new DuplicateRuns(Map.of()), null);
        Order order = new Order(
                Order.Goal.RUN, revision, sample(Fitting.class, index), 0, false, List.of(), Set.of(), Map.of());
        Attempt attempt = new Attempt(
                1, "east", order, sample(ObservedStatus.class, index), null, null, null, false, false, null);
        return new Workload(
                Samples.WORKLOAD,
                new WorkloadKey("ci", "sample-" + index),
                CREATED,
                revision,
                new Rollout(null, null, false),
                new Permit(List.of(), null, true, List.of(), 0, null),
                new QueueState(CREATED, null, List.of(), null, null),
                1,
                List.of(attempt),
                List.of(),
                List.of(),
                null,
                false,
                null,
                null);
    }

    private static <T> T sample(Class<T> type, int index) {
        List<T> samples = Samples.of(type);
        return samples.get(index % samples.size());
    }
}
