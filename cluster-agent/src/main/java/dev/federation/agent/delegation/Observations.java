package dev.federation.agent.delegation;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.inventory.Warning;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The warnings about one attempt that the server was told of. A crash loop cannot flood it: there is a quota. */
final class Observations {
    static final int MOST = 50;
    static final Duration PER = Duration.ofMinutes(10);

    private record Told(Report.Observed report, Instant at) {}

    private final Map<String, Told> told = new LinkedHashMap<>();
    private Instant forgottenUpTo = Instant.MIN;

    /** The report to send, unless the event is known or the quota is used up. */
    Optional<Report> admit(AttemptId attempt, Warning warning, Instant now) {
        if (told.containsKey(warning.uid()) || !warning.at().isAfter(forgottenUpTo)) {
            return Optional.empty();
        }
        if (told.size() == MOST) {
            Report.Observed oldest = told.values().iterator().next().report();
            if (requireNonNull(told.get(oldest.uid())).at().plus(PER).isAfter(now)) {
                return Optional.empty();
            }
            told.remove(oldest.uid());
            forgottenUpTo = oldest.at();
        }
        Report.Observed report = new Report.Observed(
                attempt,
                warning.uid(),
                warning.at(),
                warning.object().toString(),
                warning.cause().reason(),
                warning.cause().message());
        told.put(warning.uid(), new Told(report, now));
        return Optional.of(report);
    }

    /** The reports to send on the warnings about the attempt's objects and pods. */
    List<Report> warnings(AttemptId attempt, Inventory inventory, History history, Instant now) {
        return Stream.concat(
                        inventory.objectsOf(attempt).stream()
                                .filter(object -> !(object instanceof SeenStandIn))
                                .map(object -> object.metadata().uid()),
                        history.uids.values().stream())
                .flatMap(uid -> inventory.warningsAbout(uid).stream())
                .flatMap(warning -> admit(attempt, warning, now).stream())
                .toList();
    }

    Stream<Report> all() {
        return told.values().stream().map(Told::report);
    }
}
