package dev.federation.agent.reconcile.observe;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The events about one attempt that were sent to the server. A rate limit keeps a crash loop from flooding the server.
 */
public final class ReportedEvents {
    static final int MAX_EVENTS = 50;
    static final Duration WINDOW = Duration.ofMinutes(10);

    private record Sent(Report.Observed report, Instant at) {}

    private final Map<String, Sent> sent = new LinkedHashMap<>();
    private Instant forgottenUpTo = Instant.MIN;

    /** The report to send; empty if the event was sent already or the rate limit is reached. */
    public Optional<Report> admit(AttemptId attempt, WarningEvent warning, Instant now) {
        if (sent.containsKey(warning.uid()) || !warning.at().isAfter(forgottenUpTo)) {
            return Optional.empty();
        }
        if (sent.size() == MAX_EVENTS) {
            Report.Observed oldest = sent.values().iterator().next().report();
            if (requireNonNull(sent.get(oldest.uid())).at().plus(WINDOW).isAfter(now)) {
                return Optional.empty();
            }
            sent.remove(oldest.uid());
            forgottenUpTo = oldest.at();
        }
        Report.Observed report = new Report.Observed(
                attempt,
                warning.uid(),
                warning.at(),
                warning.object().toString(),
                warning.cause().reason(),
                warning.cause().message());
        sent.put(warning.uid(), new Sent(report, now));
        return Optional.of(report);
    }

    /** The reports to send for new warnings about the attempt's objects and pods. */
    public List<Report> warnings(AttemptId attempt, ClusterCache cache, AttemptMemory memory, Instant now) {
        return Stream.concat(
                        cache.objectsOf(attempt).stream()
                                .filter(object -> !(object instanceof ObservedStandIn))
                                .map(object -> object.metadata().uid()),
                        memory.uids.values().stream())
                .flatMap(uid -> cache.warningsAbout(uid).stream())
                .flatMap(warning -> admit(attempt, warning, now).stream())
                .toList();
    }

    public Stream<Report> all() {
        return sent.values().stream().map(Sent::report);
    }
}
