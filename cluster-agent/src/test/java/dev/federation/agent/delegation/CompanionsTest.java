package dev.federation.agent.delegation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CompanionsTest {
    private static final ObjectRef CONFIG = new ObjectRef("v1", "ConfigMap", "c");
    private static final AttemptId LEAVER = new AttemptId(new UUID(0, 1), 1);
    private static final AttemptId NEWCOMER = new AttemptId(new UUID(0, 2), 1);

    private final Companions companions = new Companions();

    @Test
    void aNewcomerPreventsAChangeInItsNamespaceOnly() {
        companions.enter(NEWCOMER, "ci", List.of(), List.of(CONFIG));
        assertThat(companions.changeIfAlone(LEAVER, "ci", CONFIG, () -> {})).isFalse();
        assertThat(companions.changeIfAlone(LEAVER, "other", CONFIG, () -> {})).isTrue();
    }

    @Test
    void aNewcomerWaitsForAChangeThatHasBegun() {
        boolean changed = companions.changeIfAlone(LEAVER, "ci", CONFIG, () -> {
            companions.enter(NEWCOMER, "ci", List.of(), List.of(CONFIG));
            assertThatThrownBy(() -> companions.requireSettled("ci", CONFIG)).isInstanceOf(NotYet.class);
        });
        assertThat(changed).isTrue();
        companions.requireSettled("ci", CONFIG);
    }
}
