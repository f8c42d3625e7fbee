package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.Permit;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where the checks of one revision stand. */
record StoredPermit(List<StoredCheck> checks, @Nullable StoredAsking asking, List<StoredClusterPermit> clusters) {
    static StoredPermit of(Permit permit) {
        return new StoredPermit(
                map(permit.checks(), StoredCheck::of),
                mapNullable(
                        permit.request(),
                        asking -> new StoredAsking(asking.cluster(), asking.since(), asking.deadline())),
                map(permit.clusters(), StoredClusterPermit::of));
    }

    Permit toDomain() {
        return new Permit(
                map(checks, StoredCheck::toDomain),
                mapNullable(asking, stored -> new Permit.Request(stored.cluster(), stored.since(), stored.deadline())),
                map(clusters, StoredClusterPermit::toDomain));
    }

    record StoredAsking(String cluster, Instant since, Instant deadline) {}

    record StoredClusterPermit(
            String cluster,
            int number,
            List<StoredCheck> checks,
            boolean failover,
            @Nullable Instant deadline) {
        static StoredClusterPermit of(ClusterPermit permit) {
            return new StoredClusterPermit(
                    permit.cluster(),
                    permit.number(),
                    map(permit.checks(), StoredCheck::of),
                    permit.failover(),
                    permit.deadline());
        }

        ClusterPermit toDomain() {
            return new ClusterPermit(cluster, number, map(checks, StoredCheck::toDomain), failover, deadline);
        }
    }

    record StoredCheck(
            String name,
            StoredCheckType type,
            boolean required,
            UUID edition,
            StoredCheckOutcome outcome,
            @Nullable String message,
            @Nullable String by,
            @Nullable Instant at) {
        static StoredCheck of(CheckState check) {
            CheckRule rule = check.rule();
            return new StoredCheck(
                    rule.name(),
                    StoredCheckType.of(rule.type()),
                    rule.required(),
                    rule.edition(),
                    StoredCheckOutcome.of(check.outcome()),
                    check.message(),
                    check.by(),
                    check.at());
        }

        CheckState toDomain() {
            CheckRule rule =
                    new CheckRule(name, inverse(type, CheckType.values(), StoredCheckType::of), required, edition);
            return new CheckState(
                    rule, inverse(outcome, CheckOutcome.values(), StoredCheckOutcome::of), message, by, at);
        }
    }

    enum StoredCheckType {
        EXTERNAL,
        HTTP,
        PROMETHEUS,
        JOB,
        KEPTN;

        static StoredCheckType of(CheckType type) {
            return switch (type) {
                case EXTERNAL -> EXTERNAL;
                case HTTP -> HTTP;
                case PROMETHEUS -> PROMETHEUS;
                case JOB -> JOB;
                case KEPTN -> KEPTN;
            };
        }
    }

    enum StoredCheckOutcome {
        PENDING,
        PASSED,
        FAILED;

        static StoredCheckOutcome of(CheckOutcome outcome) {
            return switch (outcome) {
                case PENDING -> PENDING;
                case PASSED -> PASSED;
                case FAILED -> FAILED;
            };
        }
    }
}
