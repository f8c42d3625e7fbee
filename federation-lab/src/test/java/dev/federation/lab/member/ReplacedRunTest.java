package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A cancelled update gives a Job's name back to a run that was created earlier, and must not run again. */
class ReplacedRunTest extends ServiceScenario {
    private static final ObjectRef JOB = new ObjectRef("batch/v1", "Job", "migrate");

    @Test
    void theUpdatesJobIsRemovedAndTheEarlierOneIsNotCreatedAgain() {
        order(1, "good", Delegation.Tenure.NEW, Set.of());
        order(2, "bad", Delegation.Tenure.REVISED, Set.of());
        assertThat(digests()).containsExactly("bad");

        order(1, "good", Delegation.Tenure.REVISED, Set.of("good"));

        assertThat(digests()).isEmpty();
        assertThat(status().reason()).isEqualTo("Vanished");
    }

    @Test
    void theEarlierJobGoesOnIfTheUpdateNeverReplacedIt() {
        order(1, "good", Delegation.Tenure.NEW, Set.of());

        order(3, "good", Delegation.Tenure.REVISED, Set.of("good"));

        assertThat(digests()).containsExactly("good");
        assertThat(calls).doesNotContain("delete Job");
    }

    private void order(int revision, String digest, Delegation.Tenure tenure, Set<String> created) {
        ObjectNode job = yaml("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {template:"
                + " {spec: {restartPolicy: Never, containers: [{name: main, command: [" + digest + "]}]}}}}");
        List<Delegation.Item> items = List.of(new Delegation.Item(JOB, digest, job, List.of(), List.of(), tenure));
        agent.order(
                ATTEMPT,
                new ServerMessage.Run(new Delegation(ATTEMPT, revision, "default", items, created, List.of())));
        time.pass(Duration.ofSeconds(10));
    }

    private List<String> digests() {
        return member.list(ListQuery.all(ResourceType.of(RunnableKind.JOB))).stream()
                .map(job -> ObservedMetadata.of(job).digest())
                .toList();
    }
}
