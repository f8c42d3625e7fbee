package dev.federation.server.feature.podlogs;

import dev.federation.api.text.Excerpt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.http.problem.ApiProblem;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;

/**
 * The {@code id} of a server-sent log event. It includes part of the workload's UUID, since a later workload may have
 * the same name.
 */
final class LogEventId {
    private static final Pattern FORM = Pattern.compile("([0-9a-f]{8})-(\\d{1,18})");

    private LogEventId() {}

    /** The part of an id that comes before the line count. */
    static String prefix(UUID workload) {
        return workload.toString().substring(0, 9);
    }

    /** Returns how many lines the client has had. */
    static long parse(String id, Workload workload) {
        Matcher parts = FORM.matcher(id);
        if (!parts.matches()) {
            throw ApiProblem.unprocessable("Last-Event-ID " + Excerpt.quoted(id) + " is not the id of a log line");
        }
        if (!id.startsWith(prefix(workload.id()))) {
            throw ApiProblem.of(
                    HttpStatus.GONE, "Last-Event-ID " + id + " is of an earlier workload named " + workload.key());
        }
        return Long.parseLong(parts.group(2));
    }
}
