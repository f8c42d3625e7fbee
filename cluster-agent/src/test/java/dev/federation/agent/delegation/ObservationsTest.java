package dev.federation.agent.delegation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Warning;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.RunnableKind;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ObservationsTest {
    private final Observations observations = new Observations();

    @Test
    void warningsAreToldOnceAndWithinAQuotaThatRenews() {
        assertThat(IntStream.range(0, 200).filter(i -> admit(i / 2, Instant.EPOCH)))
                .hasSize(Observations.MOST);

        Instant later = Instant.EPOCH.plus(Observations.PER);
        assertThat(admit(500, later)).isTrue();
        assertThat(admit(0, later)).as("the one that made room").isFalse();
        assertThat(observations.all()).hasSize(Observations.MOST);
    }

    private boolean admit(int number, Instant now) {
        Warning warning = new Warning(
                "e" + number,
                Instant.ofEpochSecond(number),
                "ci",
                RunnableKind.POD.named("p"),
                "uid",
                new Cause("BackOff", ""));
        return observations
                .admit(new AttemptId(new UUID(0, 1), 1), warning, now)
                .isPresent();
    }
}
