package dev.federation.server.core.workload;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.util.List;
import org.junit.jupiter.api.Test;

class RerunTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);
    private final ScriptedMember b = story.join("b", 8);
    private final String[] app = {deployment("db", 1, 1), job("seed", 1, 1), job("migrate", 1, 1)};

    @Test
    void besideAServiceOnlyTheFailedJobRunsAgainAndNothingIsRemoved() {
        story.submit("app", app);
        a.reports("app", BOUND, State.AVAILABLE, State.SUCCEEDED, State.FAILED);
        story.rerun("app", app);

        assertThat(story.revisions("app")).isEqualTo("a@2");
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
        assertThat(toCreate(a, "app")).containsExactly("migrate");
        assertThat(story.view("app").done()).isFalse();
        a.completes("app");
        assertThat(story.view("app").done()).isTrue();
    }

    @Test
    void aLaterRevisionDoesNotRunTheRerunJobAThirdTime() {
        story.submit("app", app);
        a.reports("app", BOUND, State.AVAILABLE, State.SUCCEEDED, State.FAILED);
        story.rerun("app", app);
        a.completes("app");

        assertThat(story.submit("app", app).revision()).isEqualTo(2);
        story.submit("app", withImage(app[0], "db:2"), app[1], app[2]);
        assertThat(a.delegation("app").revision()).isEqualTo(3);
        assertThat(toCreate(a, "app")).isEmpty();
    }

    @Test
    void aJobThatStillRunsIsLeftAloneWhileTheFailedOneRunsAgain() {
        story.submit("two", app[1], app[2]);
        a.reports("two", BOUND, State.RUNNING, State.FAILED);
        story.rerun("two", app[1], app[2]);

        assertThat(story.revisions("two")).isEqualTo("a@2");
        assertThat(toCreate(a, "two")).containsExactly("migrate");
    }

    @Test
    void afterTheCleanUpWhatSucceededIsStillNotRunAgain() {
        story.submit("two", app[1], app[2]);
        a.reports("two", BOUND, State.SUCCEEDED, State.FAILED);
        story.storeLogs("two");
        a.ends("two", Report.Ending.REMOVED);
        story.rerun("two", app[1], app[2]);

        assertThat(toCreate(b, "two")).containsExactly("migrate");
    }

    @Test
    void aDuplicatedJobRunsAgainOnlyWhereItFailed() {
        String[] bundle = {app[0], app[2], placement("replicas: Duplicated, rollout: {maxConcurrent: 2}")};
        story.submit("app", bundle);
        b.completes("app");
        a.reports("app", BOUND, State.AVAILABLE, State.FAILED);
        story.rerun("app", bundle);

        assertThat(story.revisions("app")).isEqualTo("a@2 b@2");
        assertThat(toCreate(a, "app")).containsExactly("migrate");
        assertThat(toCreate(b, "app")).isEmpty();
    }

    @Test
    void afterTheCleanUpADuplicatedJobStillRunsAgainOnlyWhereItFailed() {
        String[] bundle = {app[2], placement("replicas: Duplicated")};
        story.submit("each", bundle);
        b.completes("each");
        a.reports("each", BOUND, State.FAILED);
        story.rerun("each", bundle);
        a.ends("each", Report.Ending.REMOVED);
        b.ends("each", Report.Ending.REMOVED);

        assertThat(story.revisions("each")).isEqualTo("a@2 b@2");
        assertThat(toCreate(a, "each")).containsExactly("migrate");
        assertThat(toCreate(b, "each")).isEmpty();
        a.completes("each");
        b.completes("each");
        assertThat(story.phase("each")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void aClusterThatIsSelectedAgainDoesNotRerunItsJobButANewClusterRunsIt() {
        String everywhere = placement("replicas: Duplicated, rollout: {maxConcurrent: 3}");
        story.submit("app", app[0], app[2], everywhere);
        a.completes("app");
        b.completes("app");
        story.submit(
                "app",
                app[0],
                app[2],
                placement("replicas: Duplicated, clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));
        a.completes("app");
        b.ends("app", Report.Ending.REMOVED);

        story.submit("app", app[0], app[2], everywhere);

        assertThat(b.delegation("app").revision()).isEqualTo(3);
        assertThat(toCreate(b, "app")).isEmpty();
        assertThat(toCreate(story.join("c", 8), "app")).containsExactly("migrate");
    }

    @Test
    void aDuplicatedJobThatComesBackRunsAgainOnlyWhereItWasDropped() {
        String everywhere = placement("replicas: Duplicated");
        story.submit("app", app[0], app[2], everywhere);
        a.completes("app");
        b.completes("app");
        story.submit("app", withImage(app[0], "db:2"), everywhere);
        assertThat(story.revisions("app")).isEqualTo("a@2 b@1");

        story.submit("app", withImage(app[0], "db:3"), app[2], everywhere);

        assertThat(toCreate(a, "app")).containsExactly("migrate");
        a.completes("app");
        assertThat(story.revisions("app")).isEqualTo("a@3 b@3");
        assertThat(toCreate(b, "app")).isEmpty();
    }

    @Test
    void aDuplicatedJobThatCameBackAndFailedIsNotExcusedByItsEarlierSuccess() {
        String everywhere = placement("replicas: Duplicated");
        story.submit("app", app[0], app[2], everywhere);
        a.completes("app");
        b.completes("app");
        story.submit("app", withImage(app[0], "db:2"), everywhere);
        story.submit("app", withImage(app[0], "db:3"), app[2], everywhere);
        a.reports("app", BOUND, State.AVAILABLE, State.FAILED);

        story.rerun("app", withImage(app[0], "db:3"), app[2], everywhere);

        assertThat(a.delegation("app").revision()).isEqualTo(4);
        assertThat(toCreate(a, "app")).containsExactly("migrate");
        a.completes("app");
        assertThat(story.revisions("app")).isEqualTo("a@4 b@4");
        assertThat(toCreate(b, "app")).isEmpty();
    }

    @Test
    void aJobThatFailedInTheOneClusterThatStaysIsNotExcusedByAnother() {
        story.submit("app", app[0], app[2], placement("replicas: Duplicated"));
        b.completes("app");
        a.reports("app", BOUND, State.AVAILABLE, State.FAILED);

        story.rerun("app", app[0], app[2], placement("clusterSelector: {matchLabels: {federation.dev/cluster: a}}"));

        assertThat(a.delegation("app").revision()).isEqualTo(2);
        assertThat(toCreate(a, "app")).containsExactly("migrate");
    }

    /** The Jobs that the member's last order tells it to create. */
    private static List<String> toCreate(ScriptedMember member, String workload) {
        Delegation order = member.delegation(workload);
        return order.objects().stream()
                .filter(item ->
                        item.ref().kind().equals("Job") && !order.created().contains(item.digest()))
                .map(item -> item.ref().name())
                .toList();
    }
}
