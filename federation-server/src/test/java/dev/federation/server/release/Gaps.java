package dev.federation.server.release;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Taint;
import dev.federation.api.json.Json;
import dev.federation.api.rest.AuditOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.LogPosition;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.http.access.Role;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import dev.federation.server.runtime.manifests.Manifest;
import dev.federation.server.store.formats.StoredForm;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.UnusedFields;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;

/** Lists what a server could have stored, and a database lacks. */
final class Gaps {
    /** What the database of a stopped server never has. */
    static final Set<String> NEVER_STORED = Set.of(
            // A stored pod is as its user wrote it. Its pins are in the order's Fitting.
            "Workload: PodTemplate.pinned",
            "WorkloadSpec: PodTemplate.pinned",
            // The manifest reader gives an object no other namespace, and only one pod set.
            "Workload: ObjectRef.otherNamespace",
            "Workload: PodSet.otherNamespace",
            "Workload: PodSet.name",
            "WorkloadSpec: ObjectRef.otherNamespace",
            "WorkloadSpec: PodSet.otherNamespace",
            "WorkloadSpec: PodSet.name",
            "Manifest: ObjectRef.otherNamespace",
            // A recording has no row of an earlier release.
            "workload_to_migrate",
            // Only a fault of the server sets a workload aside.
            "workload.set_aside",
            "workload.missed_restore",
            // A server that stops gives up its lease.
            "lease.holder",
            // A position that is gone is deleted.
            "LogPosition: LogPosition.State.GONE",
            // A cluster selector has no such operators.
            "Manifest: Requirement.Operator.GT",
            "Manifest: Requirement.Operator.LT");

    private final DatabaseDump dump;
    private final Set<String> gaps = new TreeSet<>();

    private Gaps(DatabaseDump dump) {
        this.dump = dump;
    }

    /** The server runs on a copy of the dump, and opens what is encrypted. */
    static Set<String> in(DatabaseDump dump, RunningServer server) {
        Gaps search = new Gaps(dump);
        dump.tables().forEach(search::columns);
        search.enumColumn("workload", "phase", Phase.values());
        search.enumColumn("token", "role", Role.values());
        search.enumColumn("audit_entry", "outcome", AuditOutcome.values());
        search.enumColumn("check_definition", "type", CheckType.values());
        search.records(server.bean(EncryptedManifests.class));
        return search.gaps;
    }

    private void columns(String table, JsonNode rows) {
        if (rows.isEmpty()) {
            gaps.add(table);
        }
        for (String column : rows.path(0).propertyNames()) {
            if (cells(table, column)
                    .map(JsonNode::toString)
                    .allMatch(cell -> cell.matches("null|false|0|\"\"|\\[]|\\{}"))) {
                gaps.add(table + "." + column);
            }
        }
    }

    private void enumColumn(String table, String column, Enum<?>[] values) {
        Set<String> stored = cells(table, column).map(JsonNode::asString).collect(Collectors.toSet());
        Stream.of(values)
                .filter(value -> !stored.contains(value.toString()) && !stored.contains(value.name()))
                .forEach(value -> gaps.add(table + "." + column + ": " + value));
    }

    private void records(EncryptedManifests manifests) {
        List<Workload> workloads = cells("workload", "state")
                .map(state -> StoredForm.read(state.asString()))
                .toList();
        fields(Workload.class, workloads);
        fields(
                Manifest.class,
                workloads.stream()
                        .map(workload ->
                                manifests.open(workload, workload.revision()).orElseThrow())
                        .toList());
        fields(
                WorkloadSpec.class,
                cells("workload_manifest", "content")
                        .map(content -> StoredForm.readSpec(content.asString()))
                        .toList());
        json(Taint.class, cells("cluster", "taints").flatMap(JsonNode::valueStream));
        json(NodePool.class, cells("cluster", "scalable_nodes").flatMap(JsonNode::valueStream));
        json(LogPosition.class, texts("workload_log_position", "place"));
        json(
                ClassUtils.resolveClassName("dev.federation.server.feature.podlogs.LogMetadata$Part", null),
                texts("workload_log", "parts").flatMap(JsonNode::valueStream));
        List<JsonNode> facts =
                cells("cluster_snapshot", "facts").flatMap(Gaps::snapshot).toList();
        json(Fact.class, facts.stream().filter(JsonNode::isObject));
        if (facts.stream().noneMatch(JsonNode::isArray)) {
            gaps.add("cluster_snapshot.facts: a pod with the shape of the one before it");
        }
    }

    private void json(Class<?> type, Stream<JsonNode> values) {
        fields(type, values.map(value -> Json.MAPPER.treeToValue(value, type)).toList());
    }

    private void fields(Class<?> type, List<?> values) {
        UnusedFields.of(type, values).forEach(field -> gaps.add(type.getSimpleName() + ": " + field));
    }

    private Stream<JsonNode> texts(String table, String column) {
        return cells(table, column).map(text -> Json.MAPPER.readTree(text.asString()));
    }

    private Stream<JsonNode> cells(String table, String column) {
        return dump.tables().get(table).valueStream().map(row -> row.get(column));
    }

    /** PostgreSQL's {@code \x} and the byte of the format come before the gzipped facts. */
    private static Stream<JsonNode> snapshot(JsonNode hex) {
        byte[] gzipped = HexFormat.of().parseHex(hex.asString().substring(4));
        try (InputStream facts = new GZIPInputStream(new ByteArrayInputStream(gzipped))) {
            return Json.MAPPER.readTree(facts).valueStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
