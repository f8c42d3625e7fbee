package dev.federation.agent.reconcile.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.RunnableKind;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportedEventsTest {
    private final ReportedEvents reportedEvents = new ReportedEvents();

    @Test
    void warningsAreToldOnceAndWithinAQuotaThatRenews() {
        assertThat(IntStream.range(0, 200).filter(i -> admit(i / 2, Instant.EPOCH)))
                .hasSize(ReportedEvents.MAX_EVENTS);

        Instant later = Instant.EPOCH.plus(ReportedEvents.WINDOW);
        assertThat(admit(500, later)).isTrue();
        assertThat(admit(0, later)).as("the one that made room").isFalse();
        assertThat(reportedEvents.all()).hasSize(ReportedEvents.MAX_EVENTS);
    }

    private boolean admit(int number, Instant now) {
        WarningEvent warning = new WarningEvent(
                "e" + number,
                Instant.ofEpochSecond(number),
                "ci",
                RunnableKind.POD.named("p"),
                "uid",
                new StatusCause("BackOff", ""));
        return reportedEvents
                .admit(new AttemptId(new UUID(0, 1), 1), warning, now)
                .isPresent();
    }
}
