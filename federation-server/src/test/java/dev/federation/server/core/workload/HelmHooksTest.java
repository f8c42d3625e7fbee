package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HelmHooksTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);

    private static String hook(String manifest, String events) {
        return Yaml.annotated(manifest, "helm.sh/hook", events);
    }

    private static String[] chart(String version, String terms) {
        return new String[] {
            withImage(deployment("web", 1, 1), version),
            hook(configMap("key", version), "pre-install"),
            hook(withImage(job("init", 1, 1), version), "post-install"),
            hook(withImage(job("migrate", 1, 1), version), "pre-upgrade"),
            hook(job("uninstall", 1, 64), "pre-delete"),
            hook(job("undo", 1, 64), "pre-rollback"),
            Yaml.annotated(job("sweep", 1, 64), "argocd.argoproj.io/hook", "PostDelete"),
            placement(terms)
        };
    }

    private static List<String> sent(ScriptedMember member) {
        return member.delegation("app").objects().stream()
                .map(item -> item.ref().name())
                .toList();
    }

    @Test
    void eachHookIsSentOnlyAtItsOwnEventAndIsRemovedWithTheWorkload() {
        story.submit("app", chart("v1", ""));
        assertThat(sent(a)).containsExactlyInAnyOrder("web", "key", "init");
        a.completes("app");
        assertThat(story.view("app").done()).isTrue();

        story.submit("app", chart("v2", ""));
        assertThat(sent(a)).containsExactlyInAnyOrder("web", "migrate");
        assertThat(a.delegation("app").dropped()).isEmpty();
        a.completes("app");

        story.delete("app", false);
        assertThat(a.received(ServerMessage.Remove.class).get(0).objects())
                .extracting(ObjectRef::name)
                .containsExactlyInAnyOrder("web", "key", "init", "migrate");
    }

    @Test
    void noUpgradeHookRunsAtARollback() {
        story.submit("app", chart("v1", ""));
        a.completes("app");
        WorkloadSpec first = story.state("app").revision().spec();
        story.submit("app", chart("v2", ""));
        a.completes("app");

        story.turn(plane -> plane.workloads()
                .submit(Story.key("app"), new UUID(1, 1), new Event.Submitted(first, false, null, 1), new byte[0]));

        assertThat(a.delegation("app").revision()).isEqualTo(3);
        assertThat(sent(a)).containsExactly("web");
    }

    @Test
    void aRerunRunsTheHookThatFailedAndIsNoUpgrade() {
        story.submit("app", chart("v1", ""));
        a.reports("app", Report.Start.BOUND, State.AVAILABLE, State.FAILED);
        story.rerun("app", chart("v1", ""));

        assertThat(a.delegation("app").revision()).isEqualTo(2);
        assertThat(sent(a)).containsExactlyInAnyOrder("web", "key", "init");
        assertThat(a.delegation("app").created()).isEmpty();
    }

    @Test
    void theUpdateThatCorrectsAFailedInstallHookRunsIt() {
        story.submit("app", chart("v1", ""));
        a.reports("app", Report.Start.BOUND, State.AVAILABLE, State.FAILED);

        story.submit("app", chart("v2", ""));

        assertThat(sent(a)).containsExactlyInAnyOrder("web", "init", "migrate");
    }

    @Test
    void anUpdateIsNotDoneWhileTheInstallHookStillRuns() {
        String init = hook(job("init", 1, 1), "post-install");
        story.submit("app", deployment("web", 1, 1), init);
        a.reports("app", Report.Start.BOUND, State.AVAILABLE, State.RUNNING);

        story.submit("app", deployment("web", 2, 1), init);
        a.reports("app", Report.Start.BOUND, State.AVAILABLE);

        assertThat(story.view("app").done()).isFalse();
    }

    @Test
    void cancellingStopsTheUpdatesHook() {
        story.submit("app", chart("v1", ""));
        a.completes("app");
        story.submit("app", chart("v2", ""));

        story.cancel("app", 2);

        assertThat(a.delegation("app").dropped()).extracting(ObjectRef::name).containsExactly("migrate");
    }

    @Test
    void aClusterThatJoinsLaterHasAnInstall() {
        story.submit("app", chart("v1", "replicas: Duplicated"));
        a.completes("app");
        story.submit("app", chart("v2", "replicas: Duplicated"));
        a.completes("app");

        assertThat(sent(story.join("b", 4))).containsExactlyInAnyOrder("web", "key", "init");
    }

    @Test
    void aMoveDuringAnUpdateIsAnInstall() {
        String init = hook(job("init", 1, 1), "post-install");
        story.submit("app", deployment("web", 1, 1), init);
        a.completes("app");
        ScriptedMember b = story.join("b", 4);
        story.submit("app", deployment("web", 2, 1), init);

        story.turn(plane -> plane.rescheduler().reschedule(Story.key("app"), false));
        a.ends("app", Report.Ending.REMOVED);

        assertThat(sent(b)).containsExactlyInAnyOrder("web", "init");
    }

    @Test
    void aRevisionThatOvertakesTheInstallIsTheInstall() {
        story.submit("app", deployment("web", 1, 1));
        story.submit("app", chart("v2", ""));

        assertThat(sent(a)).containsExactlyInAnyOrder("web", "key", "init");
    }
}
