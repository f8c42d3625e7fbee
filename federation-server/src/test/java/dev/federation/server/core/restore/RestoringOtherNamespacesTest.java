package dev.federation.server.core.restore;

import static dev.federation.server.core.story.HandMadeSpecs.acrossNamespaces;
import static dev.federation.server.core.story.HandMadeSpecs.submit;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A workload whose Deployment and ConfigMap each have a namesake in another namespace. */
class RestoringOtherNamespacesTest {
    private static final ObjectRef CONFIG = new ObjectRef("v1", "ConfigMap", "c");

    private final Story story = new Story();

    @BeforeEach
    void placeAndRestart() {
        story.join("a", 4);
        submit(
                story,
                "w",
                acrossNamespaces(
                        configMap("c", "x"),
                        configMap("c.shop", "y"),
                        deployment("web", 1, 1),
                        deployment("web.shop", 1, 1)));
        story.load(Duration.ofHours(1), false);
        story.lastCommits.clear();
        story.connect("a", TestFacts.nodes(4));
    }

    @Test
    void aSurveyAsksForEachCompanionInItsNamespace() {
        story.turn(plane -> assertThat(plane.recovery().surveyToCheck("a").named())
                .isEqualTo(Map.of("ci", Set.of(CONFIG), "shop", Set.of(CONFIG))));
    }

    @Test
    void eachObjectIsComparedWithTheOneOfItsNamespace() {
        checkForRestore(objectsWithOthersIn("shop"));

        assertThat(story.state("w").isOnHold()).isFalse();
        story.turn(plane -> assertThat(objectsWithOthersIn("shop"))
                .allMatch(plane.recovery().holdings("a")::own));
    }

    @Test
    void aCopyThatAToolMadeInAThirdNamespaceIsNoSignOfARestore() {
        List<MarkedObject> objects = new ArrayList<>(objectsWithOthersIn("shop"));
        MarkedObject original = objects.get(0);
        objects.add(new MarkedObject("mirror", original.ref(), "copy", original.attempt(), original.digest()));
        checkForRestore(objects);

        assertThat(story.state("w").isOnHold()).isFalse();
    }

    @Test
    void aHeldWorkloadIsConfirmedByObjectsInTheRightNamespaces() {
        holdAndSurvey(objectsWithOthersIn("shop"));

        assertThat(story.state("w").isOnHold()).isFalse();
    }

    @Test
    void objectsInTheWrongNamespaceConfirmNothing() {
        holdAndSurvey(objectsWithOthersIn("elsewhere"));

        assertThat(story.state("w").isOnHold()).isTrue();
    }

    private void holdAndSurvey(List<MarkedObject> objects) {
        checkForRestore(List.of(new MarkedObject(
                "ci", new ObjectRef("batch/v1", "Job", "unknown"), "uid", new AttemptId(new UUID(9, 9), 1), "d")));
        assertThat(story.state("w").isOnHold()).isTrue();
        story.turn(plane -> plane.recovery().surveyed("a", objects));
    }

    private void checkForRestore(List<MarkedObject> objects) {
        story.turn(plane -> plane.recovery().checkForRestore("a", objects, ids -> Map.of()));
    }

    /** The workload's objects as an agent lists them, with the namespace apart from the reference. */
    private List<MarkedObject> objectsWithOthersIn(String namespace) {
        Workload workload = story.state("w");
        return workload.revision().spec().objects().stream()
                .map(object -> new MarkedObject(
                        object.ref().otherNamespace() == null ? "ci" : namespace,
                        object.ref().withoutNamespace(),
                        "uid",
                        new AttemptId(workload.id(), 1),
                        object.digest()))
                .toList();
    }
}
