package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.CheckType;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;

/** Two clusters, a required job check named migrate, and the steps of a workload named web. */
abstract class JobCheckStory {
    static final String WEB = deployment("web", 4, 1);
    static final String NEXT = withImage(WEB, "next");
    static final String DUPLICATED = placement("replicas: Duplicated");

    final Story story = new Story();
    final Map<String, ScriptedMember> members = new HashMap<>();
    final Map<UUID, String> jobs = new HashMap<>();

    @BeforeEach
    void twoClustersAndAMigration() {
        join("a");
        join("b");
        story.define("migrate", CheckType.JOB, true, "");
    }

    void serving(String... documents) {
        story.submit("web", documents);
        openRequests().forEach(request -> succeedIn(request.cluster()));
        story.view("web")
                .placements()
                .forEach(placed -> member(placed.cluster()).completes("web"));
        assertThat(story.view("web").done()).isTrue();
    }

    void join(String cluster) {
        members.put(cluster, story.join(cluster, 8));
    }

    ScriptedMember member(String cluster) {
        return members.get(cluster);
    }

    void lose(String cluster) {
        story.silence(member(cluster));
        story.pass(Story.LOST_AFTER.plusMinutes(1));
    }

    void move(String from) {
        story.turn(plane -> plane.rescheduler().reschedule(Story.key("web"), false));
        member(from).ends("web", Report.Ending.REMOVED);
    }

    List<CheckRequest> openRequests() {
        return Permits.requests(story.state("web"));
    }

    /** Each open check request as its check, revision and cluster. */
    List<String> asked() {
        return openRequests().stream()
                .map(request -> request.check() + " " + request.revision() + " " + request.cluster())
                .sorted()
                .toList();
    }

    String onlyCluster() {
        assertThat(openRequests()).hasSize(1);
        return openRequests().get(0).cluster();
    }

    /** Submits the Job that is asked for in the cluster, and returns its name. */
    String start(String cluster) {
        List<CheckRequest> open = openRequests().stream()
                .filter(request -> request.cluster().equals(cluster))
                .toList();
        assertThat(open).as("the requests about %s, of %s", cluster, asked()).hasSize(1);
        String name = "job-" + jobs.size();
        assertThat(jobs.put(open.get(0).id(), name)).as("an earlier Job").isNull();
        story.runJob(open.get(0), name, job(name, 1, 1));
        assertThat(story.where(name)).isEqualTo(cluster);
        return name;
    }

    void succeedIn(String cluster) {
        member(cluster).reports(start(cluster), Report.Start.BOUND, RunnableStatus.State.SUCCEEDED);
    }

    void failIn(String cluster) {
        member(cluster).reports(start(cluster), Report.Start.BOUND, RunnableStatus.State.FAILED);
    }
}
