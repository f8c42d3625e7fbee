package dev.federation.agent.reconcile.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CompanionRegistryTest {
    private static final ObjectRef CONFIG = new ObjectRef("v1", "ConfigMap", "c");
    private static final AttemptId LEAVER = new AttemptId(new UUID(0, 1), 1);
    private static final AttemptId NEWCOMER = new AttemptId(new UUID(0, 2), 1);

    private final CompanionRegistry companions = new CompanionRegistry();

    @Test
    void aNewcomerPreventsAChangeInItsNamespaceOnly() {
        companions.register(NEWCOMER, "ci", List.of(), List.of(CONFIG));
        assertThat(companions.changeIfUnshared(LEAVER, "ci", CONFIG, () -> {})).isFalse();
        assertThat(companions.changeIfUnshared(LEAVER, "other", CONFIG, () -> {}))
                .isTrue();
    }

    @Test
    void aNewcomerWaitsForAChangeThatHasBegun() {
        boolean changed = companions.changeIfUnshared(LEAVER, "ci", CONFIG, () -> {
            companions.register(NEWCOMER, "ci", List.of(), List.of(CONFIG));
            assertThatThrownBy(() -> companions.requireNotChanging("ci", CONFIG))
                    .isInstanceOf(RetryLaterException.class);
        });
        assertThat(changed).isTrue();
        companions.requireNotChanging("ci", CONFIG);
    }
}
