package dev.federation.cli.command;

import dev.federation.api.client.AuditQuery;
import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.AuditOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The filters of {@code get audit}. */
final class AuditOptions {
    private static final int DEFAULT_LIMIT = 100;

    @Option(names = "--subject", paramLabel = "SUBJECT", description = "The audit entries of this caller.")
    @Nullable
    String subject;

    @Option(
            names = "--outcome",
            paramLabel = "OUTCOME",
            description = "The audit entries that are Done, Refused or Unknown.")
    @Nullable
    AuditOutcome outcome;

    @Option(names = "--since", paramLabel = "DURATION", description = "The audit entries that are younger than this.")
    @Nullable
    Duration since;

    @Option(names = "--limit", paramLabel = "COUNT", description = "How many audit entries at most. Default: 100.")
    @Nullable
    Integer limit;

    boolean anyGiven() {
        return subject != null || outcome != null || since != null || limit != null;
    }

    List<AuditEntry> read(FederationClient client, @Nullable String namespace, @Nullable String name) {
        Instant from = since == null ? null : Instant.now().minus(since);
        return client.audit(
                new AuditQuery(subject, namespace, name, outcome, from), limit == null ? DEFAULT_LIMIT : limit);
    }
}
