package dev.federation.server.http.audit;

import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.AuditOutcome;
import dev.federation.api.rest.Page;
import dev.federation.api.text.Excerpt;
import dev.federation.server.http.audit.AuditStore.Filter;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.store.database.Blocking;
import dev.federation.server.store.database.Sql;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
final class AuditRoute {
    private static final Map<Filter, Function<String, Object>> PARAMETERS = Map.of(
            Filter.SUBJECT, Sql::text,
            Filter.NAMESPACE, Sql::text,
            Filter.NAME, Sql::text,
            Filter.OUTCOME, text -> AuditOutcome.parse(text).toString(),
            Filter.SINCE, AuditRoute::time,
            Filter.UNTIL, AuditRoute::time);

    private final AuditTrail trail;
    private final AuditStore store;

    AuditRoute(AuditTrail trail, AuditStore store) {
        this.trail = trail;
        this.store = store;
    }

    @GetMapping("/api/v1/audit")
    @ApiOperation(
            id = "listAuditEntries",
            summary = "Read the audit trail, newest first",
            reads = {
                "subject: Only this caller's entries, as in `token admin-token`",
                "namespace: Only entries about this namespace",
                "name: Only entries about objects of this name",
                "outcome: Only entries that are `Done`, `Refused` or `Unknown`",
                "since: Only entries from this time on, as in `2026-01-31T12:00:00Z`",
                "until: Only entries before this time"
            })
    Mono<Page<AuditEntry>> list(
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(
                exchange, "subject", "namespace", "name", "outcome", "since", "until", "limit", "continue");
        Paging paging = Paging.of(limit, next);
        Map<Filter, Object> filters = filters(exchange);
        if (paging.afterNumber() > 0) {
            filters.put(Filter.BEFORE_ROW, paging.afterNumber());
        }
        return Blocking.call(() -> {
            trail.flush();
            Page<AuditStore.Row> rows =
                    paging.page(store.newest(filters, paging.limit() + 1), row -> Long.toString(row.id()));
            return new Page<>(rows.items().stream().map(AuditStore.Row::entry).toList(), rows.next());
        });
    }

    private static Map<Filter, Object> filters(ServerWebExchange exchange) {
        Map<Filter, Object> filters = new EnumMap<>(Filter.class);
        PARAMETERS.forEach((filter, reader) -> {
            String parameter = filter.name().toLowerCase(Locale.ROOT);
            String text = exchange.getRequest().getQueryParams().getFirst(parameter);
            try {
                if (text != null) {
                    filters.put(filter, reader.apply(text));
                }
            } catch (IllegalArgumentException wrong) {
                throw ApiProblem.unprocessable(parameter + " " + wrong.getMessage());
            }
        });
        return filters;
    }

    private static OffsetDateTime time(String text) {
        String rule = "must be a time such as 2026-01-31T12:00:00Z, not " + Excerpt.quoted(text);
        if (!text.matches("\\d{4}-.*")) {
            throw new IllegalArgumentException(rule);
        }
        try {
            return OffsetDateTime.parse(text).withOffsetSameInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException malformed) {
            throw new IllegalArgumentException(rule, malformed);
        }
    }
}
